import { render } from 'preact';

render(<h1>Looksee</h1>, document.body);
