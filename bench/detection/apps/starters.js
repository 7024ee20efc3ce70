// Projects as their scaffolding tools lay them out, built by Vite.
import { click, open, shows } from './steps.js';

const sources = /^src\/.*\.(?:jsx|css)$/;

export const react = {
  name: 'react',
  spec: 'create-vite@9.4.1',
  copy: { 'template-react': '.' },
  editManifest: (manifest) => manifest,
  sources,
  withFlows: {
    flows: [
      {
        id: 'count',
        steps: [open('/'), click('.counter'), click('.counter')],
        assertions: [shows('Get started'), shows('Count is 2')],
      },
    ],
  },
};

export const preact = {
  name: 'preact',
  spec: 'create-preact@0.5.3',
  copy: { 'templates/base': '.', 'templates/config/router': 'src' },
  editManifest: (manifest) => ({ ...manifest, dependencies: { ...manifest.dependencies, 'preact-iso': '2.12.2' } }),
  sources,
  withFlows: {
    parallel: true,
    flows: [
      { id: 'home', steps: [open('/')], assertions: [shows('Get Started'), shows('Learn Preact')] },
      { id: 'missing', steps: [open('/'), click('role=link[name="404"]')], assertions: [shows('Not Found')] },
    ],
  },
};
