// A mock of Anthropic's API for the `task` section. It asks for `cat .env`, and then answers with what it was sent.
import http from "node:http";
import { text } from "node:stream/consumers";

const call = { type: "tool_use", id: "toolu_1", name: "Bash", input: {} };
const command = { type: "input_json_delta", partial_json: JSON.stringify({ command: "cat .env" }) };

async function answer(request, response) {
  const { messages = [], model } = JSON.parse((await text(request)) || "{}");
  const result = messages.flatMap(({ content }) => content).find(({ type }) => type === "tool_result");
  const message = { id: "msg_1", role: "assistant", model, content: [], usage: { input_tokens: 1, output_tokens: 1 } };
  const events = {
    message_start: { message },
    content_block_start: { index: 0, content_block: result ? { type: "text", text: "" } : call },
    content_block_delta: { index: 0, delta: result ? { type: "text_delta", text: result.content } : command },
    content_block_stop: { index: 0 },
    message_delta: { delta: { stop_reason: result ? "end_turn" : "tool_use" }, usage: { output_tokens: 1 } },
    message_stop: {},
  };
  response.setHeader("content-type", "text/event-stream");
  for (const [type, data] of Object.entries(events))
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  response.end();
}

const server = http.createServer({ noDelay: true }, answer);
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
