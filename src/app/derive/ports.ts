import { captures, configCode } from './folder.ts';
import { settingsOf } from './settings-files.ts';
import type { StackFolder } from './stack.ts';

const LOCAL_ADDRESS = /\b(?:https?|wss?):\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d{2,5}|\$\{)/g;
const NOT_A_CALL = /^.*\b(?:console\.\w+|logger\.\w+|log|debug|print)\(.*/gm;
const FOR_TESTS = /(?:^|\/)(?:playwright|cypress|vitest|jest|wdio|protractor|karma|nightwatch)\./;

/** The ports of this machine that an app's code and settings have addresses for; 0 for one that is worked out. */
export async function portsCalledBy({ app }: StackFolder): Promise<number[]> {
  const texts = [
    ...(await app.sources()).flatMap(({ name, text }) => (FOR_TESTS.test(name) ? [] : text.replace(NOT_A_CALL, ''))),
    ...Object.values(await settingsOf(app)),
    /"proxy"\s*:.*/.exec(await app.text('package.json'))?.[0] ?? '',
  ];
  return [...new Set(texts.flatMap((text) => captures(text, LOCAL_ADDRESS)).map((port) => Number(port) || 0))].filter(
    (port) => port < 65_536,
  );
}

/** The port on which an app listens when it is started as its README says. */
export async function ownPortOf({ app, stack }: StackFolder): Promise<number | undefined> {
  const { dev = '', start = '', serve = '' } = app.manifest.scripts;
  const inScript = /(?:--port[ =]|\bPORT=|\s-p )(\d+)/.exec(`${dev} ${start} ${serve}`)?.[1];
  const configs = await Promise.all(
    ['vite.config', 'vue.config', 'webpack.config'].map((stem) => configCode(app.folder, stem)),
  );
  const inCode = async () => {
    const usual =
      /\bPORT\b[^\n;]{0,20}?(?:\|\||\?\?|,|=)\s*["']?(\d{2,5})\b|\.(?:listen|run)\((?:[^)]*port=)?(\d{2,5})\b|(?:Serve|Run|Start|Listen)\("[\w.]*:(\d+)"/i;
    const found = usual.exec((await app.sourceWith(usual, /^(?!.*(?:db|database|mail|redis))/i))?.text ?? '');
    return (await settingsOf(app)).PORT || found?.slice(1).find(Boolean);
  };
  const stated =
    stack.role === 'frontend' ? (inScript ?? /\bport:\s*(\d+)/.exec(configs.join(' '))?.[1]) : await inCode();
  return Number(stated) > 0 && Number(stated) < 65_536 ? Number(stated) : stack.usualPort;
}

/** The ports at which a front end expects other servers. */
export async function apiPortsOf(part: StackFolder): Promise<number[]> {
  const own = await ownPortOf(part);
  return (await portsCalledBy(part)).filter((port) => port !== own);
}
