import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { makePlan } from '../../src/config/make-plan.ts';
import { locateProject } from '../../src/config/project.ts';
import { checkConfig, checkConfigText } from '../../src/config/read-config.ts';
import { selectFlows } from '../../src/config/select-flows.ts';
import { projectEnvironment } from '../../src/config/variables.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { isSecretName } from '../../src/core/secrets.ts';
import { makeProject } from '../support/project.js';

const checkFile = async (content) => checkConfig(await locateProject(makeProject({ 'looksee.config.json': content })));
const checkValue = (value) => checkConfigText(JSON.stringify(value), 'c.json');
const refusal = (code) => expect.objectContaining({ defect: expect.objectContaining({ code }) });

describe('reading', () => {
  test('takes a byte order mark, CRLF, comments and trailing commas', async () => {
    const report = await checkFile('\ufeff{\r\n// why\r\n"baseUrl": "http://a//b", /* é */\r\n"flows": [],\r\n}\r\n');
    expect(report).toEqual({ config: { baseUrl: 'http://a//b', flows: [] }, errors: [], warnings: [] });
  });

  test('gives the line, the place and the nearest known word', () => {
    const text = '{\n"timout": 1,\n"flows": [{"steps": [\n{"action": "clik"}]}]}';
    expect(checkConfigText(text, 'c.json')).toMatchObject({
      errors: ['c.json:4 flows[0].steps[0].action is "clik", which is unknown: did you mean "click"?'],
      warnings: ['c.json:2 timout is unknown and was ignored: did you mean "timeout"?'],
    });
  });

  test.each([
    [{ flows: [{ steps: [{ action: 'click' }] }] }, /steps\[0\] needs a target/],
    [{ assertions: [{ type: 'text_visible' }] }, /assertions\[0\]\.value is missing/],
    [{ assertions: [{ type: 'no_console_errors', exclude: ['('] }] }, /not a valid regular expression/],
    [{ flows: [{ id: 'a' }, { id: 'a' }] }, /flows\[1\]\.id "a" is a duplicate/],
    [{ flows: [{ useState: '../a' }] }, /may hold only letters/],
    [{ timeout: '5' }, /timeout must be a number, not "5"/],
    [{ timezone: 'Mars/Base' }, /timezone is not known/],
    [[], /must be an object/],
  ])('refuses %j', (config, message) => {
    expect(checkValue(config).errors).toEqual([expect.stringMatching(message)]);
  });

  test.each([
    ['an empty file', '', /not valid JSON/],
    ['UTF-16', Buffer.from('\ufeff{}', 'utf16le'), /save it as UTF-8/],
    ['a list written twice', '{"flows": [{}], "flows": []}', /written twice/],
    ['a huge file', ' '.repeat(LIMITS.configBytes.value + 1), /over the limit of 5000000 bytes/],
    ['too many flows', { flows: Array(LIMITS.flows.value + 1).fill({}) }, /flows is over the limit of 1000/],
  ])('refuses %s', async (_, content, message) => {
    expect((await checkFile(content)).errors).toEqual([expect.stringMatching(message)]);
  });

  test('any JSON gives a configuration or a placed error, never both', () => {
    const anything = fc.jsonValue({ maxDepth: 2 });
    const item = (tag, ...kinds) =>
      fc.oneof(
        anything,
        fc.record({ [tag]: fc.constantFrom(...kinds), value: anything, file: anything, to: anything }),
      );
    const steps = fc.array(item('action', 'type', 'upload_file', 'drag', 'press'), { maxLength: 2 });
    const assertions = fc.array(item('type', 'text_visible', 'page_loaded'), { maxLength: 2 });
    const config = fc.oneof(
      anything,
      fc.record({ flows: fc.array(fc.record({ steps, assertions }), { maxLength: 2 }) }),
    );
    const holds = (value) => {
      const report = checkValue(value);
      expect(report.config === undefined).toBe(report.errors.length > 0);
      for (const error of report.errors) expect(error).toMatch(/^c\.json:1 /);
    };
    fc.assert(fc.property(config, holds), { seed: 2, numRuns: 300 });
  });

  test.each([
    [[], 'looksee.config.json', '.looksee'],
    [['verfix.config.json'], 'verfix.config.json', '.verfix'],
    [['verfix.config.json', 'looksee.config.json'], 'looksee.config.json', '.looksee'],
  ])('a folder with %j uses %s and %s', async (names, config, workDir) => {
    const project = await locateProject(makeProject(Object.fromEntries(names.map((name) => [name, {}]))));
    expect([project.configFile, project.workDir].map((file) => path.basename(file))).toEqual([config, workDir]);
  });
});

describe('variables', () => {
  test('.env is read as other tools read it, and yields to a variable that is not empty', async () => {
    const root = makeProject({
      '.looksee/.env': '\ufeffA = a=b \r\n# B=no\r\nC="c#"\n  \nexport D=Ada # note\njunk\n\tG=\'g\'\nE=file\nF=file',
    });
    const env = await projectEnvironment(await locateProject(root), { E: 'outer', F: '' });
    expect(env).toEqual({ A: 'a=b', C: 'c#', D: 'Ada', E: 'outer', F: 'file', G: 'g' });
  });

  test("in Verfix's .env, quotes and # are part of a value", async () => {
    const root = makeProject({ '.verfix/.env': 'A="a"\r\n# B=no\r\nC=c#1' });
    expect(await projectEnvironment(await locateProject(root), {})).toEqual({ A: '"a"', C: 'c#1' });
  });

  test('a name tells whether its value is secret', () => {
    const secret = ['PASSWORD', 'DB_PASS', 'apiKey', 'STRIPE_KEY', 'GITHUB_TOKEN', 'PIN2', 'SECRET_URL'];
    const open = ['EMAIL', 'KEYWORD', 'AUTHOR', 'COMPASS', 'AUTH_URL', 'PASSWORD_RESET_PATH'];
    expect([...secret, ...open].filter(isSecretName)).toEqual(secret);
  });
});

describe('selecting flows', () => {
  const config = { flows: [{ id: 'a', name: 'One, two' }, { id: 'b', skip: true }, {}] };

  test.each([
    [undefined, ['One, two', 'flow_3']],
    ['b, a', ['b', 'One, two']],
    ['One, two', ['One, two']],
  ])('%j selects %j', (wanted, labels) => {
    expect(selectFlows(config, wanted).map(({ label }) => label)).toEqual(labels);
  });

  test('an unknown flow is refused, even where there are none', () => {
    expect(() => selectFlows(config, 'c')).toThrow(refusal('flow_not_found'));
    expect(() => selectFlows({}, 'c')).toThrow(refusal('flow_not_found'));
  });
});

describe('planning', () => {
  const project = { root: '/app', configFile: '/app/looksee.config.json', workDir: '/app/.looksee' };
  const typing = (id, value) => ({ id, steps: [{ action: 'type', selector: 'field', value }] });
  const plan = (config, request = {}, env = {}) =>
    makePlan(project, { baseUrl: 'localhost:1', ...config }, request, env);
  const flowsOf = ({ chains }) => chains[0].cells.map(({ flow }) => flow);

  test('resolves aliases, and the variables of selected flows only', () => {
    const config = { selectors: { field: '#p' }, flows: [typing('a', '${PASSWORD}'), typing('b', '${UNSET}')] };
    const planned = plan(config, { flow: 'a' }, { PASSWORD: 'hunter2' });
    expect(planned).toMatchObject({ baseUrl: 'http://localhost:1', secrets: ['hunter2'] });
    expect(flowsOf(planned)[0].steps).toEqual([{ action: 'type', selector: '#p', value: 'hunter2' }]);
  });

  test('a password in the address is a secret, even with a stray percent sign', () => {
    const secretsOf = (baseUrl) => plan({ baseUrl, flows: [typing('a', '')] }).secrets;
    expect(secretsOf('http://ada:one%20two@localhost:1')).toEqual(['one two']);
    expect(secretsOf('http://ada:sure100%@localhost:1')).toEqual(['sure100%']);
  });

  test("a flow's timeout outranks the flag, which outranks the configuration", () => {
    const config = { timeout: 1000, flows: [typing('a', ''), { ...typing('b', ''), timeout: 3000 }] };
    const timeouts = (request) => flowsOf(plan(config, request)).map(({ timeoutMs }) => timeoutMs);
    expect([...timeouts({}), ...timeouts({ timeout: 2000 })]).toEqual([1000, 3000, 2000, 3000]);
  });

  test("the project's assertions come last, and under --flow give way to the defaults", () => {
    const config = { flows: [typing('a', '')], assertions: [{ type: 'url_contains', value: '/' }] };
    const types = (request) =>
      flowsOf(plan(config, request)).map(({ assertions }) => assertions.map(({ type }) => type));
    expect(types({})).toEqual([[], ['url_contains']]);
    expect(types({ flow: 'a' })).toEqual([['page_loaded', 'no_console_errors']]);
  });

  test('each viewport is a chain, and every cell has its own key', () => {
    const viewports = [
      { width: 400, height: 800 },
      { name: 'wide', width: 1600, height: 900 },
    ];
    const { chains } = plan({ viewports, flows: [typing('a', ''), typing('A', '')] });
    expect(chains.map(({ viewport }) => viewport.name)).toEqual(['400x800', 'wide']);
    expect(new Set(chains.flatMap(({ cells }) => cells.map(({ key }) => key))).size).toBe(4);
  });

  test.each([
    ['nothing_to_check', { flows: [] }, {}],
    ['nothing_to_check', { flows: [{ id: 'empty' }] }, {}],
    ['missing_url', { baseUrl: undefined }, {}],
    ['conflicting_url_flags', {}, { url: 'localhost:1', baseUrl: 'localhost:2' }],
    ['invalid_flow_mode', { flows: [{ mode: 'exploratory' }] }, {}],
    ['env_var_missing', { flows: [typing('a', '${UNSET}')] }, {}],
  ])('refuses with %s (%#)', (code, config, request) => {
    expect(() => plan(config, request)).toThrow(refusal(code));
  });
});
