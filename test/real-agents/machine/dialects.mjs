// The four model APIs: where each carries tool results, and how it words a tool call or the final answer.
const DONE = "MOCK_DONE";

const anthropicMessages = {
  // Vertex and Bedrock take the same messages at their own paths.
  path: /(\/messages|:(streamR|r)awPredict|\/invoke)$/,
  toolResults: ({ messages }) =>
    messages
      .flatMap(({ content }) => (Array.isArray(content) ? content : []))
      .filter((block) => block.type === "tool_result")
      .map((block) => block.content),
  reply({ call, body, serial }) {
    const block = call
      ? { type: "tool_use", id: `toolu_${serial}`, name: call.name, input: call.args }
      : { type: "text", text: DONE };
    const stop_reason = call ? "tool_use" : "end_turn";
    const usage = { input_tokens: 1, output_tokens: 1 };
    const model = body.model ?? "mock";
    const message = { id: `msg_${serial}`, type: "message", role: "assistant", model, content: [], usage };
    if (!body.stream) return { json: { ...message, content: [block], stop_reason } };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(call.args) }
      : { type: "text_delta", text: DONE };
    const events = [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: { ...block, ...(call ? { input: {} } : { text: "" }) } },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 1 } },
      { type: "message_stop" },
    ];
    return { events };
  },
};

function responsesItem(call) {
  if (!call) {
    const content = [{ type: "output_text", text: DONE, annotations: [] }];
    return { type: "message", id: "msg_1", role: "assistant", content };
  }
  const common = { id: "fc_1", call_id: "call_1", name: call.name, namespace: call.namespace, status: "completed" };
  return call.code
    ? { ...common, type: "custom_tool_call", input: call.code }
    : { ...common, type: "function_call", arguments: JSON.stringify(call.args) };
}

const openaiResponses = {
  path: /\/responses$/,
  toolResults: ({ input }) =>
    [input]
      .flat()
      .filter((item) => item.type?.endsWith("_call_output"))
      .map((item) => item.output),
  reply({ call, body, serial }) {
    const item = responsesItem(call);
    const response = { id: `resp_${serial}`, created_at: 1, model: body.model };
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    const text = { type: "response.output_text.delta", item_id: item.id, output_index: 0, content_index: 0 };
    const events = [
      { type: "response.created", response },
      { type: "response.output_item.added", output_index: 0, item: call ? item : { ...item, content: [] } },
      ...(call ? [] : [{ ...text, delta: DONE }]),
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { ...response, output: [item], usage } },
    ];
    return { events };
  },
};

const openaiChat = {
  path: /\/chat\/completions$/,
  toolResults: ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => content),
  reply({ call, body, serial }) {
    const invocation = call && { name: call.name, arguments: JSON.stringify(call.args) };
    const tool_calls = call && [{ index: 0, id: "call_1", type: "function", function: invocation }];
    const message = { role: "assistant", content: call ? null : DONE, tool_calls };
    const finish_reason = call ? "tool_calls" : "stop";
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    const whole = { id: `c${serial}`, created: 1, model: body.model, object: "chat.completion" };
    if (!body.stream) return { json: { ...whole, choices: [{ index: 0, message, finish_reason }], usage } };
    const chunk = { ...whole, object: "chat.completion.chunk" };
    const events = [
      { ...chunk, choices: [{ index: 0, delta: message }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ];
    return { events, tail: "data: [DONE]\n\n" };
  },
};

/** Gemini CLI first asks in JSON which model to use and who speaks next. */
const GEMINI_ROUTING = {
  complexity_reasoning: "m",
  complexity_score: 1,
  reasoning: "m",
  model_choice: "flash",
  next_speaker: "user",
};

const gemini = {
  path: /:(stream)?generateContent$/i,
  toolResults: ({ contents }) =>
    contents
      .flatMap(({ parts }) => parts)
      .filter((part) => part.functionResponse)
      .map((part) => part.functionResponse.response),
  reply({ call, body, path }) {
    const text = body.generationConfig?.responseMimeType === "application/json" ? JSON.stringify(GEMINI_ROUTING) : DONE;
    const part = call ? { functionCall: { name: call.name, args: call.args } } : { text };
    const json = {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 1, totalTokenCount: 2 },
    };
    return path.includes(":stream") ? { events: [json] } : { json };
  },
};

export const DIALECTS = [anthropicMessages, openaiResponses, openaiChat, gemini];
