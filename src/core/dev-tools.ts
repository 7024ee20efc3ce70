/** The elements that development servers add to a page. They are no part of the app. */
export const DEV_TOOL_ELEMENTS = 'nextjs-portal, astro-dev-toolbar';

/** Where they tell a page of edits, over a socket or a stream of events. */
export const HOT_RELOAD_ADDRESS =
  /\/_next\/(?:webpack-|turbopack-)?hmr|\/__webpack_hmr|\/rsbuild-hmr|\/ng-cli-ws|\/_bun\/hmr|\/livereload\b|\/__nuxt_devtools/;

/** Those of them that show as a request which never ends. An ordinary request to the others is still waited for. */
export const HOT_RELOAD_REQUEST = /\/__webpack_hmr|\/_next\/webpack-hmr/;
