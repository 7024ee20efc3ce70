/** The elements that development servers add to a page. They are no part of the app. */
export const DEV_TOOL_ELEMENTS = 'nextjs-portal, astro-dev-toolbar';
