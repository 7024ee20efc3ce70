const $ = (selector) => document.querySelector(selector);

async function showEntries() {
  const entries = await (await fetch('/api/entries')).json();
  $('#entries').replaceChildren(
    ...entries.map(({ text }) => Object.assign(document.createElement('li'), { textContent: text })),
  );
  $('#sign-in').hidden = true;
  $('#journal').hidden = false;
}

function sendsTo(address) {
  return async (event) => {
    event.preventDefault();
    const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
    const { error = '' } = await (await fetch(address, { method: 'POST', body })).json();
    $('#problem').textContent = error;
    if (error) return;
    event.target.reset();
    await showEntries();
  };
}

$('#sign-in').addEventListener('submit', sendsTo('/api/session'));
$('#add').addEventListener('submit', sendsTo('/api/entries'));
