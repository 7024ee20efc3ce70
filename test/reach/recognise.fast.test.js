import { expect, test } from 'vitest';
import { correctForm, fill } from '../../src/pipeline/verify/forms/fill-form.ts';
import { asksToSignIn, offersSignIn, signUpForm, sureSignInForm } from '../../src/pipeline/verify/sign-in/recognise.ts';
import { drivesBrowser } from '../../src/pipeline/verify/suite/near-tests.ts';

const control = (kind, name, more) => ({
  kind,
  role: kind,
  name,
  selector: name,
  position: name,
  words: [],
  listeners: [],
  ...more,
});
const link = (name, href) => control('link', name, { href });
const field = (kind) => control(kind, kind, { form: 0, isBlank: true, rules: { key: kind } });
const form = (button, sendsTo) => [field('email'), field('password'), control('button', button, { form: 0, sendsTo })];
const page = (route, controls, ...text) => ({ route, controls, text, links: [], status: 200 });

test.each([
  ['Log in', true],
  ['Staff login', true],
  ['Log in for prices', true],
  ['Sign in / Register', true],
  ['Login history', false],
  ['Last login', false],
])('whether "%s" offers signing in: %s', (name, offers) => {
  expect(offersSignIn(page('/', [link(name, '/somewhere')]))).toBe(offers);
});

test('a form that adds a user does not ask to sign in', () => {
  expect(asksToSignIn(page('/team', form('Add user', '/team')))).toBe(false);
  expect(asksToSignIn(page('/team', form('Go', '/team')))).toBe(true);
});

test('no password goes to a form that says nothing of signing in, where the page offers that elsewhere', () => {
  const unnamed = form('Go', '/people');
  expect(sureSignInForm(page('/', [control('button', 'Sign in'), ...unnamed]))).toBeUndefined();
  expect(sureSignInForm(page('/', [link('Log in', '/door'), ...unnamed]))).toBeUndefined();
  expect(sureSignInForm(page('/door', [link('Log in', '/door'), ...unnamed]))).toBeDefined();
  expect(sureSignInForm(page('/', [link('Log in', '/door'), ...form('Go', '/login')]))).toBeDefined();
});

test.each(['Start free trial', 'Crear cuenta', 'Créer un compte'])('"%s" signs up', (button) => {
  expect(signUpForm(page('/', form(button, '/people')))).toBeDefined();
});

test('a form that leads to another with the same fields has not been refused', async () => {
  const before = page('/join', form('Join', '/join'));
  const [email, password, button] = before.controls;
  const sent = [fill(email), fill(password), { on: button, step: { action: 'click' } }];
  const after = (next) => correctForm({ look: async () => next, act: async () => true }, before, sent);
  expect((await after(page('/login', form('Log in', '/login'), 'Please log in.'))).isRefused).toBe(false);
  expect((await after(page('/join', before.controls, 'Please try again.'))).isRefused).toBe(true);
});

test.each([
  ["import { test, expect } from './fixtures';\ntest('a', async ({ board }) => {});", true],
  ["const { test } = require('../support/base');", true],
  ["import { test } from 'vitest';\nimport { sum } from './sum';", false],
])('whether a test drives a browser: %s', (text, drives) => {
  expect(drivesBrowser(text)).toBe(drives);
});
