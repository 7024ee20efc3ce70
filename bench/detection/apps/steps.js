// Shorthand for flows.
export const open = (url) => ({ action: 'navigate', url });
export const click = (selector) => ({ action: 'click', selector });
export const type = (selector, value) => ({ action: 'type', selector, value });
export const press = (key) => ({ action: 'press', key });

export const shows = (value, selector) => ({ type: 'text_visible', value, selector });
export const lacks = (value, selector) => ({ type: 'text_absent', value, selector });
export const counts = (selector, count) => ({ type: 'selector_count', selector, count });
