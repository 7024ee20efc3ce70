const basket = [];
const money = (amount) => `€${amount.toFixed(2)}`;

function element(tag, text, className = '') {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function addToBasket(plant) {
  basket.push(plant);
  const total = basket.reduce((sum, item) => sum + item.price, 0);
  document.querySelector('#basket').textContent = `${basket.length} in your basket: ${money(total)}`;
}

function card(plant) {
  const item = document.createElement('li');
  const button = element('button', `Add ${plant.name}`);
  button.addEventListener('click', () => addToBasket(plant));
  item.append(
    element('span', plant.icon, 'icon'),
    element('h2', plant.name),
    element('p', money(plant.price), 'price'),
  );
  item.append(button);
  return item;
}

document.querySelector('#sign-in').addEventListener('submit', async (event) => {
  event.preventDefault();
  const form = event.target;
  const body = JSON.stringify(Object.fromEntries(new FormData(form)));
  const { name, error } = await (await fetch('/api/login', { method: 'POST', body })).json();
  form.hidden = !error;
  document.querySelector('#greeting').textContent = error ?? `Welcome, ${name}`;
});

const plants = await (await fetch('/api/plants')).json();
document.querySelector('#plants').append(...plants.map(card));
