import fs from 'node:fs/promises';
import type { Context } from '../../core/context.ts';
import { runProgram } from '../../host/programs.ts';

/** How often a Go server looks at its counters. */
export const GO_POLL_MS = 20;

const reporter = (counters: string, prefix: string) => `
func init() {
	tell := func(name, text string) { lookseeFiles.WriteFile(${JSON.stringify(prefix)}+name, []byte(text), 0600) }
	linesOf := func(block int) (lines []string) {
		for line := ${counters}.Pos[3*block]; line <= ${counters}.Pos[3*block+1]; line++ {
			lines = append(lines, lookseeNumbers.Itoa(int(line)))
		}
		return
	}
	all := ""
	for block := range ${counters}.Count {
		for _, line := range linesOf(block) {
			all += line + "\\n"
		}
	}
	tell(".lines", all)
	go func() {
		for range lookseeTime.Tick(${GO_POLL_MS} * lookseeTime.Millisecond) {
			for block, count := range ${counters}.Count {
				if count > 0 {
					${counters}.Count[block] = 0
					for _, line := range linesOf(block) {
						tell("-"+line, "")
					}
				}
			}
		}
	}()
}
`;

/** Has `go tool cover` add its counters to a file, with code that tells of them while the server runs. No line moves. */
export async function markGoFile(
  context: Pick<Context, 'cwd' | 'env' | 'signal'>,
  file: string,
  folder: string,
  number: number,
): Promise<void> {
  const counters = `lookseeCover${number}`;
  const { stdout } = await runProgram('go', ['tool', 'cover', '-mode=set', `-var=${counters}`, file], context);
  const imports = '; import (lookseeFiles "io/ioutil"; lookseeNumbers "strconv"; lookseeTime "time")';
  const marked = stdout.replace(/^\/\/line .*\n/, '').replace(/^package \w+/m, (clause) => clause + imports);
  await fs.writeFile(file, marked + reporter(counters, `${folder}/${number}`));
}
