const SET_UP = `mutation SetUp($token: String!, $username: String!, $password: String!) {
  setUp(token: $token, username: $username, password: $password) { user { username } }
}`;

const form = /** @type {HTMLFormElement} */ (document.querySelector('form'));
const status = /** @type {HTMLElement} */ (document.querySelector('[role=status]'));

// A browser never sends the fragment, so the token stays out of every log on the way.
const token = () => new URLSearchParams(location.hash.slice(1)).get('set-up');
const showForm = () => (form.hidden = !token());

/** @returns {Promise<string>} What to tell the user. */
async function setUp() {
  const { username, password, again } = Object.fromEntries(new FormData(form));
  if (password !== again) return 'The two passwords differ.';
  const response = await fetch('/graphql', {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ query: SET_UP, variables: { token: token(), username, password } }),
  });
  const { data, errors } = await response.json();
  if (errors) return errors[0].message;
  history.replaceState(null, '', '/');
  showForm();
  return `Rowsmith is set up. Sign in as ${data.setUp.user.username}.`;
}

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  status.textContent = await setUp().catch(() => 'The server does not answer. Check that it is still running.');
});
addEventListener('hashchange', showForm);
showForm();
