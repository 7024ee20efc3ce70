import path from 'node:path';
import jsonc from 'jsonc-parser';
import type { Runbook } from '../../core/runbook.ts';
import { escapeRegExp } from '../../core/text.ts';
import { isBuildSetting, isCode, isMarkdown, kindOf } from '../coverage/file-kinds.ts';
import { mayLoadAny, mentionOfFile, mentionOfFolder } from './mentions.ts';
import { type NonAppPath, nonAppPathsOf, REASONS } from './non-app-paths.ts';
import { searchable } from './phrases.ts';
import { hasWord, startText } from './start-text.ts';
import { type ChangedUnit, namesWanted } from './units.ts';

/** Where frameworks find code that nothing imports. */
const FOUND_BY_NAME = [
  /(?:^|\/)\.?(?:pages|app|routes|api|server|middleware|layouts|plugins|controllers|handlers|functions|views|theme|themes|assets|_\w+|templatetags|settings)\//,
  /(?:^|\/)(?:middleware|proxy|instrumentation|hooks|entry|root|routes|error|sw|service-worker|gatsby-\w+|mdx-components)[.-][^/]*$/,
  /(?:^|\/)(?:views|models|admin|apps|urls|settings|signals|wsgi|asgi|app|main|__init__|__main__)\.py$|\.11ty\w*\.\w+$/,
  /^(?:[^/]+\/)?(?:src\/)?(?:index|main|app|server)\.\w+$/i,
];
/** These find any file or name by themselves. */
const FINDS_ALL = /"(?:nuxt|unplugin-[\w-]+|ember-cli|meteor[\w-]*|sails|@adonisjs\/core|[\w@/-]*stimulus[\w-]*)"\s*:/;
const ANSWERS_REQUESTS =
  /\.listen\(|createServer\(|\bRouter\(|\(\s*_?req(?:uest)?\b[^()]*,\s*(?:res|reply)|@\w+\.(?:route|get|post)\(/;
const RUNS_ALL_PACKAGES = /\b(?:turbo|lerna|nx|workspaces|pnpm\b.* (?:-r|--recursive|--parallel))\b/;
/** Where a build puts its output, if that is above its own folder. */
const OUTPUT_ABOVE = /\b(?:out-?(?:dir|file|put\w*)|distDir|BUILD_PATH)\b[\s\S]{0,120}?((?:\.\.\/)+[\w./-]+)/gi;
const SITE_GENERATOR =
  /\b(?:vitepress|vuepress|docusaurus|eleventy|jekyll|mkdocs|docsify|mdbook|sphinx|pelican|hexo|zola)/;
const CONTENT = /(?:^|\/)(?:content|_?posts|pages|blog|src|app|templates|views|public|static)\//;
const ABOUT_THE_PROJECT =
  /(?:(?:^|\/)(?:readme|agents|claude|gemini)|^(?:\.\.\/)*(?:changelog|changes|contributing|code.of.conduct|licen[cs]e|security|todo))(?:[._][\w-]+)*\.\w+$/i;
const CALLS_BY_TEXT =
  /\b(?:window|globalThis|self|this)\[|\beval\(|getattr\(|globals\(\)|call_user_func|function_exists|\$\w+\(|MethodByName/;
const CALLED_FROM_OUTSIDE = /^(?:(?:create|make)_app|app|application|handler|setup|run|on[A-Z_]\w*)$/;
/** With more files than this leading to one, it is taken to be used. */
const MOST_USERS = 100;
/** A shorter line of a document may be on a screen by chance. */
const TELLING_LINE = 30;

const isDocument = (file: string): boolean => isMarkdown(file) || /\.(?:rst|adoc|txt)$/i.test(file);
const isModule = (file: string): boolean => /script|component|style/.test(kindOf(file)) || file.endsWith('.py');
const isProgram = (file: string): boolean => isCode(file) && !isDocument(file);

function remembered<Value>(memory: Map<string, Value>, key: string, work: () => Value): Value {
  if (!memory.has(key)) memory.set(key, work());
  return memory.get(key) as Value;
}

/** Tells the running app from the rest of its repository. Where it cannot tell, a file is part of the app. */
export class AppParts {
  readonly #tree: Map<string, string>;
  readonly #start: string;
  readonly #findsAll: boolean;
  readonly #places = new Map<string, NonAppPath[]>();
  readonly #answers = new Map<string, boolean>();
  readonly #searchable = new Map<string, string>();

  /** `tree` has the texts of the head, by their paths from the project's folder. */
  constructor(tree: Map<string, string>, runbook: Runbook | undefined) {
    this.#tree = tree;
    this.#start = startText(tree, runbook);
    this.#findsAll = [...tree].some(([file, text]) => file.endsWith('package.json') && FINDS_ALL.test(text));
  }

  #unusedPlace(file: string): NonAppPath | undefined {
    const places = remembered(this.#places, file, () => nonAppPathsOf(file, (name) => this.#tree.has(name)));
    return places.find((place) => !this.#isInUse(place));
  }

  /** The files that pass a test, and are in no `NonAppPath` but those that the app uses. */
  #having(test: (text: string, file: string) => boolean): string[] {
    return [...this.#tree].flatMap(([file, text]) => (test(text, file) && !this.#unusedPlace(file) ? file : []));
  }

  /** Whether a package's output is committed among the app's files, so that the app runs it with no build. */
  #buildsIntoApp(place: string): boolean {
    const outputs = [...this.#tree]
      .filter(
        ([file]) => path.posix.dirname(file) === place && (isBuildSetting(file) || file.endsWith('/package.json')),
      )
      .flatMap(([, text]) => [...text.matchAll(OUTPUT_ABOVE)].map(([, to = '']) => path.posix.join(place, to, '/')));
    return outputs.length > 0 && this.#having((_, file) => outputs.some((to) => `${file}/`.startsWith(to))).length > 0;
  }

  #isInUse({ path: place, kind }: NonAppPath): boolean {
    const key = `${kind} ${place}`;
    if (this.#answers.has(key)) return this.#answers.get(key) as boolean;
    // Places that only use each other are not in use.
    this.#answers.set(key, false);
    const isFile = this.#tree.has(place);
    const name = kind === 'package' && jsonc.parse(this.#tree.get(`${place}/package.json`) ?? '')?.name;
    const mentions = isFile ? mentionOfFile(place) : mentionOfFolder(place);
    const importsIt = new RegExp(`["']${escapeRegExp(String(name))}["'/]`);
    const usesIt = (text: string, file: string) =>
      isProgram(file) && !(kind !== 'package' && isBuildSetting(file)) && !/\.ya?ml$/.test(file)
        ? mentions(text, file) || (name && importsIt.test(text))
        : name && file.endsWith('package.json') && text.includes(`"${name}":`);
    const isInUse =
      [path.posix.basename(place), name].some((word) => word && hasWord(this.#start, word)) ||
      (kind === 'package' && (RUNS_ALL_PACKAGES.test(this.#start) || this.#buildsIntoApp(place))) ||
      (kind === 'docs' && SITE_GENERATOR.test(this.#start)) ||
      (/\.storybook$|\.stories\./.test(place) && this.#start.includes('storybook')) ||
      this.#having(usesIt).length > 0;
    this.#answers.set(key, isInUse);
    return isInUse;
  }

  #isFoundByName(file: string): boolean {
    return isBuildSetting(file) || this.#findsAll || FOUND_BY_NAME.some((pattern) => pattern.test(file));
  }

  /** Whether it is part of the app with nothing that leads to it. */
  #isEntrance(file: string): boolean {
    const { name, base, dir } = path.posix.parse(file);
    const isModuleNamed = new RegExp(
      `[\\s./]${escapeRegExp(name)}:\\w|(?:-m|--app|node|tsx) +(?:\\S+[./])?${escapeRegExp(name)}(?:\\s|$)`,
    );
    if (hasWord(this.#start, base) || isModuleNamed.test(this.#start) || isBuildSetting(file)) return true;
    if (isDocument(file)) {
      const isRendered = CONTENT.test(file) || (SITE_GENERATOR.test(this.#start) && !file.endsWith('.txt'));
      return isRendered && !ABOUT_THE_PROJECT.test(file);
    }
    if (isModule(file)) {
      const isAside = this.#places.get(file)?.some(({ kind }) => kind !== 'package');
      const isFound = this.#isFoundByName(file) && !(isAside && this.#findsAll && !/\.v\w+press\//.test(file));
      return isFound || ANSWERS_REQUESTS.test(this.#tree.get(file) ?? '');
    }
    // What lies at the top in such a format is mostly for a host or a tool.
    return (
      isCode(file) &&
      (dir !== '' ||
        !/^[^.]+$|\.(?:ya?ml|json[c5]?|toml|ini|cfg|conf|sql|example)$/.test(base) ||
        /^config\./.test(base))
    );
  }

  #usersOf(file: string): string[] {
    const [names, loadsAny, folder] = [mentionOfFile(file), mayLoadAny(file), path.posix.dirname(file)];
    const namesFolder = mentionOfFolder(folder);
    const isAside = this.#places.get(file)?.some(({ kind }) => kind === 'test');
    const reads = (text: string, from: string) => {
      if (!isDocument(file)) return isModule(file) && !isAside && loadsAny(text, from);
      return folder !== '.' && !ABOUT_THE_PROJECT.test(file) && namesFolder(text, from);
    };
    // A link to a README, or a remark that names one, does not render it.
    const isNamed = (text: string, from: string) =>
      ABOUT_THE_PROJECT.test(file)
        ? !isDocument(from) && new RegExp(`["'](?:[\\w.]*/)*${escapeRegExp(path.posix.basename(file))}[?"']`).test(text)
        : names(text, from);
    return this.#having(
      (text, from) => from !== file && isCode(from) && (isNamed(text, from) || (isProgram(from) && reads(text, from))),
    );
  }

  #isUsed(file: string): boolean {
    return remembered(this.#answers, `file ${file}`, () => {
      const leading = new Set([file]);
      for (const one of leading) {
        if (this.#isEntrance(one) || leading.size > MOST_USERS) return true;
        for (const user of this.#usersOf(one)) leading.add(user);
      }
      return false;
    });
  }

  #searchableOf(file: string): string {
    return remembered(this.#searchable, file, () => searchable(this.#tree.get(file) ?? ''));
  }

  /** Whether a screen shows a line of this document, or of another in its folder: then the app renders them. */
  #isRendered(file: string, screens: Set<string>): boolean {
    const folder = /^(?:\.\.\/)*[^/]+\//.exec(file)?.[0];
    const isLike = (one: string) =>
      one === file || (folder && one.startsWith(folder) && isDocument(one) && !ABOUT_THE_PROJECT.test(file));
    return remembered(this.#answers, `rendered ${file} ${screens.size}`, () => {
      const lines = [...this.#tree].flatMap(([one, text]) =>
        isLike(one) ? text.split('\n', 40).map((line) => [one, searchable(line)] as const) : [],
      );
      const all = [...screens].join(' ');
      return lines
        .slice(0, 5000)
        .some(([one, line]) => line.length >= TELLING_LINE && all.includes(line) && !this.spellsElsewhere(line, one));
    });
  }

  /** Why a file is no part of the running app, if it is none. `screens` are as `searchable` gives them. */
  whyOutside(file: string, screens: Set<string>): string | undefined {
    if (isDocument(file) && this.#isRendered(file, screens)) return undefined;
    const place = this.#unusedPlace(file);
    if (place) return REASONS[place.kind];
    if (this.#isUsed(file)) return undefined;
    return isDocument(file) ? REASONS.docs : 'Nothing in the app loads it.';
  }

  /** Whether a function's name stands nowhere in the app but in the function itself. */
  neverCalls({ changed: { source, old }, name, isDeclared, start, end, words }: ChangedUnit): boolean {
    if (!name || !isDeclared || CALLED_FROM_OUTSIDE.test(name) || this.#start.includes(name)) return false;
    // Its callers may still use the name that it had.
    if (!hasWord(old.bare, name) && words.before.size > 0) return false;
    const { file, bare } = source;
    return remembered(this.#answers, `uncalled ${file} ${start}`, () => {
      const lineStart = source.lines.startOf(source.lines.lineAt(start));
      const opening = bare.slice(lineStart, start);
      const isScript = kindOf(file) !== 'foreign';
      const isExported = /^\s*export\b/.test(opening) || (!isScript && !file.endsWith('.go'));
      if (/\bdefault\b/.test(opening) || (isExported && isScript && this.#isFoundByName(file))) return false;
      const word = new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`, 'g');
      const declared = opening.replace(new RegExp(`(?:const|let|var) +${word.source}`), '');
      if ((bare.slice(0, lineStart) + declared + bare.slice(end)).search(word) >= 0) return false;
      const [names, loadsAny] = [mentionOfFile(file), mayLoadAny(file)];
      const takesAll = (text: string, from: string) =>
        loadsAny(text, from) || (names(text, from) && /import \*|export \*|\b(?:import|require)\(/.test(text));
      const mayCall = (text: string, from: string) =>
        (from !== file && text.includes(name) && text.search(word) >= 0) ||
        (path.posix.extname(from) === path.posix.extname(file) && CALLS_BY_TEXT.test(text)) ||
        (isExported && isScript && from !== file && takesAll(text, from));
      return (
        this.#having((text, from) => (isProgram(from) || this.#isEntrance(from)) && mayCall(text, from)).length === 0
      );
    });
  }

  /** Whether a style rule asks for a class or an id that no other file has. Only a library could still set that. */
  isStrayRule(unit: ChangedUnit): boolean {
    const { file, kind } = unit.changed.source;
    const isStray = (name: string) =>
      remembered(this.#answers, `stray ${file} ${name}`, () => {
        // A CSS module's `to-do` is `toDo` in a script.
        const spelt = new RegExp(name.split(/[-_]/).map(escapeRegExp).join('[-_]?'), 'i');
        return this.#having((text, one) => one !== file && isCode(one) && spelt.test(text)).length === 0;
      });
    const selectors = namesWanted(unit);
    return kind === 'style' && selectors.length > 0 && selectors.every((names) => names.some(isStray));
  }

  /** Whether a file of the app other than this one has a phrase. */
  spellsElsewhere(phrase: string, file: string): boolean {
    return remembered(this.#answers, `spelt ${file} ${phrase}`, () => {
      const hasIt = (_: string, one: string) => one !== file && isCode(one) && this.#searchableOf(one).includes(phrase);
      return this.#having(hasIt).some((one) => !isDocument(one) || this.#isEntrance(one));
    });
  }
}
