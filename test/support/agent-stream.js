/** One turn of a model as Anthropic's API streams it: a text, or the use of a tool. */
export function streamOf(block, id) {
  const isTool = Boolean(block.name);
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
  const [content_block, delta] = isTool
    ? [
        { type: 'tool_use', id: `toolu_${id}`, name: block.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: block.text },
      ];
  const events = [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: isTool ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}
