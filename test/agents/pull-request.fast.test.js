import { expect, test } from 'vitest';
import { markdownReport } from '../../src/report/markdown.ts';

test("the app's text stays inside code blocks, and the report is bounded", () => {
  const summary = 'PAGE @someone #1 <img src=x> ![a](http://x)\n```\nPAGE\r````\n</details> PAGE'.repeat(30);
  const many = (more) => Array(300).fill({ code: 'changed', flow: summary, summary, hint: summary, ...more });
  const report = markdownReport({
    ...{ verdict: 'failed', checked: 1, duration_ms: 1, run_id: 'exec_1', head: summary },
    findings: [...many({ blocking: true }), ...many({ accepted: true }), ...many()],
    defects: many({ message: summary }),
    warnings: Array(300).fill(summary),
  });
  const outside = report.replace(/^(`{3,})text\n.*?\n\1`* *$/gms, '');
  expect(report).toContain('@someone');
  expect(outside).not.toMatch(/PAGE|[@<`]/);
  expect(outside).toMatch(/\d+ more are left out/);
  expect(report.length).toBeLessThan(45_000);
});
