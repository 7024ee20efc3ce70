/** What must be known of a language to tell its code from its comments and its wording. */
export interface Language {
  /** Prism's name for it, or for the code in a template's holes. */
  grammar?: string;
  /** Its indentation tells what a line belongs to. */
  isIndented?: boolean;
  /** Set for markup, which goes into an answer as it is written, but for its holes. */
  template?: { comments?: RegExp; holes: RegExp };
}

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'gs');

/** Those of Jinja, Django, Twig, Nunjucks and Liquid; Go and Hugo; Handlebars; Blade; EJS, ERB and JSP. */
const REMARKS = anyOf(
  /\{#(?![\w-]+\s*[{}]).*?#\}|\{%-?\s*comment\b.*?endcomment\s*-?%\}|\{%-?\s*#.*?%\}/,
  /\{\{-?\s*\/\*.*?\*\/\s*-?\}\}/,
  /\{\{~?!--.*?--~?\}\}|\{\{~?![^}]*\}\}/,
  /\{\{--.*?--\}\}/,
  /<%-?#.*?%>|<%!?--.*?--%>/,
);
const HOLES = /\{\{.*?\}\}|\{%.*?%\}|<%.*?%>/gs;
const BRACED_REMARK = /\{\s*\/\*(?:(?!\*\/).)*\*\/\s*\}/gs;
const BRACES = /\{[^{}]*\}/gs;
const LINK_REMARK = /(?<=^|\n)\[(?:\/\/|comment)\]: (?:#|<>)[^\n]*/gs;

const template = (grammar?: string, holes = HOLES, comments = REMARKS): Language => ({
  grammar,
  template: { comments, holes },
});

const LANGUAGES: [name: RegExp, language: Language][] = [
  [/\.blade\.php$/, template('php', anyOf(HOLES, /\{!!.*?!!\}|@php\b(?!\s*\().*?@endphp|\B@\w+(?: ?\([^\n]*\))?/))],
  [/\.(?:php|phtml|inc)$/, { grammar: 'php', template: { holes: /(?!)/g } }],
  [/\.(?:ejs|eta)$/, template('javascript')],
  [/\.(?:erb|rhtml)$/, template('ruby')],
  [/\.(?:html?|xml|jinja2?|j2|njk|twig|liquid|hbs|handlebars|mustache|tmpl|gohtml|gotmpl|tpl|h?eex|jsp)$/, template()],
  [/\.(?:cshtml|razor)$/, template(undefined, /\B@[\w.]+/g, /@\*.*?\*@/gs)],
  [/\.(?:vue|svelte|astro)$/, template(undefined, BRACES, BRACED_REMARK)],
  [/\.mdx$/, template(undefined, BRACES, anyOf(BRACED_REMARK, LINK_REMARK))],
  [/\.(?:md|markdown)$/, template(undefined, HOLES, anyOf(REMARKS, LINK_REMARK))],
  [/\.(?:pug|jade)$/, { grammar: 'pug', isIndented: true }],
  [/\.haml$/, { grammar: 'haml', isIndented: true }],
  [/\.(?:sass|styl)$/, { grammar: 'scss', isIndented: true }],
  [/\.(?:css|scss|less|pcss)$/, { grammar: 'scss' }],
  [/\.[cm]?[jt]sx?$/, { grammar: 'javascript' }],
  [/\.json[c5]?$/, { grammar: 'json' }],
  [/\.py$/, { grammar: 'python', isIndented: true }],
  [/\.(?:rb|ru|rake|jbuilder)$/, { grammar: 'ruby' }],
  [/\.(?:go|templ)$/, { grammar: 'go' }],
  [/\.rs$/, { grammar: 'rust' }],
  [/\.exs?$/, { grammar: 'elixir' }],
  [/\.(?:java|kts?|scala|groovy|cs|c|cc|cpp|h|swift|dart|prisma|proto)$/, { grammar: 'clike' }],
  [/\.ya?ml$/, { grammar: 'yaml', isIndented: true }],
  [/\.toml$/, { grammar: 'toml' }],
  [/\.sql$/, { grammar: 'sql' }],
  [/\.(?:ba|z)?sh$/, { grammar: 'bash' }],
  [/\.(?:ini|cfg|conf|properties)$/, { grammar: 'ini' }],
  [/\.(?:graphql|gql|po)$/, { grammar: 'graphql' }],
];

export const languageOf = (file: string): Language => LANGUAGES.find(([name]) => name.test(file))?.[1] ?? {};
