import { graphql } from '../api/graphql.js';
import { requestUnsigned } from '../api/request.js';
import { currentSession, SESSION, startSession, validToken } from '../api/session.js';
import { button } from '../components/button.js';
import { field, form } from '../components/form.js';
import { notice } from '../components/states.js';
import { fill, h } from '../lib/dom.js';
import { brand } from './brand.js';

const IS_SET_UP = graphql(`
  query IsSetUp {
    isSetUp
  }
`);

const SIGN_IN = graphql(
  `
    mutation SignIn($username: String!, $password: String!) {
      signIn(username: $username, password: $password) {
        ...Session
      }
    }
  `,
  [SESSION],
);

const SET_UP = graphql(
  `
    mutation SetUp($token: String!, $username: String!, $password: String!) {
      setUp(token: $token, username: $username, password: $password) {
        ...Session
      }
    }
  `,
  [SESSION],
);

export const setUpToken = () => /^#set-up=(.+)/.exec(location.hash)?.[1];

/** If the server cannot be reached, the form that follows will say so. */
const isSetUp = () =>
  requestUnsigned(IS_SET_UP).then(
    (data) => data.isSetUp,
    () => true,
  );

/**
 * @param {string} title
 * @param {...import('../lib/dom.js').Child} children
 */
function showAlone(title, ...children) {
  document.title = `${title} · Rowsmith`;
  fill(
    document.body,
    h('main', { class: 'alone' }, brand(), h('div', { class: 'card padded stack' }, h('h1', {}, title), children)),
  );
  document.querySelector(/** @type {'input'} */ ('[autofocus]'))?.focus();
}

/** @param {string} [known] The name of the user whose session has ended. */
export function signInForm(known) {
  const username = h('input', {
    value: known,
    autocomplete: 'username',
    autocapitalize: 'none',
    required: true,
    autofocus: !known,
  });
  const password = h('input', {
    type: 'password',
    autocomplete: 'current-password',
    required: true,
    autofocus: Boolean(known),
  });
  const onSubmit = async () =>
    startSession((await requestUnsigned(SIGN_IN, { username: username.value, password: password.value })).signIn);
  return form(
    { onSubmit, actions: button('Sign in', { kind: 'primary', submit: true }) },
    field('Username', username),
    field('Password', password),
  );
}

/** Resolves once the user has signed in, here or in another tab. */
export async function showSignIn() {
  const advice = 'There is no user yet. Open the set-up link that the server printed when it started.';
  showAlone('Sign in', !(await isSetUp()) && notice('info', advice), signInForm(currentSession()?.user.username));
  await validToken();
}

/** @param {string} token */
export async function showSetUp(token) {
  const leave = () => history.replaceState(null, '', '#/');
  if (await isSetUp()) {
    leave();
    return currentSession()?.isValid ? undefined : showSignIn();
  }
  const { promise, resolve } = Promise.withResolvers();
  const username = h('input', { value: 'admin', autocomplete: 'username', autocapitalize: 'none', required: true });
  const password = h('input', {
    type: 'password',
    autocomplete: 'new-password',
    minlength: 8,
    required: true,
    autofocus: true,
  });
  const again = h('input', { type: 'password', autocomplete: 'new-password', required: true });
  async function onSubmit() {
    if (again.value !== password.value) throw new Error('The two passwords differ. Type them again.');
    startSession((await requestUnsigned(SET_UP, { token, username: username.value, password: password.value })).setUp);
    leave();
    resolve(undefined);
  }
  showAlone(
    'Set up Rowsmith',
    h('p', { class: 'muted' }, 'Create the first user. As an ADMIN, you can add the others.'),
    form(
      { onSubmit, actions: button('Create user', { kind: 'primary', submit: true }) },
      field('Username', username),
      field('Password', password, 'At least 8 characters.'),
      field('Password again', again),
    ),
  );
  await promise;
}
