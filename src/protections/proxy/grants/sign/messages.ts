// What git's signer inside and envgate outside tell each other: one JSON object each way, with bytes in base64.

export interface SignRequest {
  readonly payload: string;
  /** Given if git wants it checked. */
  readonly signature?: string;
}

export interface SignReply {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}
