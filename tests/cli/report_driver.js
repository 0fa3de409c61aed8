// Uses a report page as a person would. report_test.cpp appends it to the page and reads the verdict from the DOM.

const failures = [];
addEventListener('error', (event) => failures.push(event.message));
addEventListener('securitypolicyviolation', (event) => failures.push(`the policy refused ${event.violatedDirective}`));

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const names = () => texts('.row .name');
const chosen = () => one('#inspector h2').textContent;

function same(actual, expected) {
  const [a, b] = [actual, expected].map((value) => JSON.stringify(value));
  if (a !== b) failures.push(`expected ${b}, not ${a}`);
}

function shows(selector, ...parts) {
  const text = one(selector).innerText.replace(/\s+/g, ' ');
  if (!one(selector).checkVisibility()) failures.push(`${selector} is hidden`);
  for (const part of parts)
    if (!text.includes(part)) failures.push(`${selector} lacks "${part}": ${text.slice(0, 900)}`);
}

const navigate = (action) => new Promise((resolve) => {
  addEventListener('hashchange', resolve, {once: true});
  action();
});
const focused = () => document.activeElement.id || document.activeElement.textContent;
const withText = (selector, text) => all(selector).find((element) => element.textContent.includes(text));
// As a real click does, this gives the focus to what it clicks.
function click(selector, text) {
  const element = withText(selector, text);
  element.focus();
  element.click();
}
const follow = (selector, text) => navigate(() => click(selector, text));
const press = (...keys) => {
  for (const key of keys) document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
};

function search(query) {
  one('#search').value = query;
  one('#search').dispatchEvent(new Event('input'));
  return names();
}

const scenarios = {
  async game() {
    same(getComputedStyle(document.body).display, 'flex');
    same(one('#left-out').hidden, true);
    shows('#overview', 'level Caves', 'double-gold 20', 'map 3', 'earth 3', 'moon 1', 'zstd');
    shows('#chart', 'game.position', 'Entity table', 'map attachment');
    const stored = texts('#chart tbody .stored').map((text) => Number(text.replaceAll(',', '')));
    same(stored.reduce((a, b) => a + b), JSON.parse(one('#summary').textContent).bytes);
    same(stored.every((bytes) => bytes > 0), true);
    same(all('.stack div').map((segment) => segment.offsetWidth > 0), Array(18).fill(true));

    await follow('#chart a', 'game.position');
    shows('#schemas .chosen', 'game.position', 'x f32 y f32 z f32');
    await follow('#schemas .chosen a', '1 entity');
    same(names(), ['Captain Ada']);

    same(search(''), ['Ship', 'Parrot', 'Captain Ada']);
    same(all('.row').map((row) => row.ariaLevel), ['1', '2', '2']);
    same(texts('.row.inactive .name'), ['Parrot']);
    one('.row .twist').click();
    same(names(), ['Ship']);
    same(search('PARR'), ['Parrot']);
    same(search('id:2'), ['Parrot']);
    same(search('name:"n ada"'), ['Captain Ada']);
    same(search('tag:crew'), ['Captain Ada']);
    same(search('has:follows'), ['Ship', 'Parrot']);
    same(search('has:follows has:order'), ['Ship']);
    same(search('4242'), ['Captain Ada']);
    same(search('(.*'), []);
    search('');

    press('/', 'Enter', 'ArrowRight', 'ArrowDown');
    same(chosen(), 'Parrot');
    await follow('#inspector .card a', 'Captain Ada');
    same(chosen(), 'Captain Ada');
    shows('#inspector', 'x 1.5', '18446744073709551615', '-9007199254740993', 'id: 4242', 'ef be 02 00',
      'entity at 0002 #2 Parrot', 'Referred to by #2 Parrot game.follows');
    await navigate(() => history.back());
    same(chosen(), 'Parrot');
    await navigate(() => history.forward());
    same(texts('.row[aria-selected=true] .name'), ['Captain Ada']);

    await follow('nav a', 'Resources');
    await follow('#resources a', 'Ship');
    same(texts('#inspector .dead'), ['#3v0 dead', '#3v0 dead']);
    one('#world').selectedIndex = 1;
    one('#world').dispatchEvent(new Event('change'));
    same(names(), ['Rover']);
  },

  async hierarchy() {
    same(chosen(), 'node 2999');
    shows('.row[aria-selected=true]', 'node 2999', 'depth 2,994');
    same(one('#rows').offsetHeight / one('.row').offsetHeight, 2999);
    one('#tree').focus();
    press('Home');
    same(names().slice(0, 6), ['node 0', 'node 1', 'node 2', 'node 3', 'node 5', 'node 6']);
    same(texts('.row .bad'), ['parent cycle', 'parent cycle', 'dead parent']);

    await follow('nav a', 'Resources');
    shows('#resources', 'mood "stormy"');
    await follow('#resources a', 'shared object 1');
    shows('#resources .chosen', 'height 900');
    await follow('#resources a', 'sky');
    shows('#schemas .chosen', 'calm, stormy');
  },

  async hostile() {
    const text = '<!--<script></script></title><img src=x>&amp;';
    const times = (selector) => one(selector).textContent.split(text).length - 1;
    same(document.title.startsWith('<img src=x>&amp;<!--data-->'), true);
    shows('h1', document.title);
    shows('#overview', `${text} ${text}`, '__proto__ x');
    same(times('#overview'), 11);
    await follow('nav a', 'Schemas');
    same(times('#schemas'), 4);
    await follow('nav a', 'Resources');
    same(times('#resources'), 3);
    await follow('nav a', 'Entities');
    same(search('value:<img'), [text]);
    one('.row').click();
    same(chosen(), text);
    same(texts('#inspector .key').slice(0, 5), [text, '__proto__', '2', '1', '$entity']);
    same(texts('#inspector .string').slice(0, 2), [`"${text}"`, '"a\\x09b\\x0a\\u003c"']);
    same(all('img, .reference').length, 0);
  },

  async manners() {
    const door = 'safe\\xe2\\x80\\xaegnp.exe\\x0a';
    shows('h1', 'tick 7 of a journal');
    shows('#bad-url', 'no world "9"');
    same(focused(), 'overview');
    click('#chart th button', 'Decoded');
    shows('#chart tbody tr', 'game.label');
    click('#chart th button', 'Decoded');
    shows('#chart tbody tr:last-child', 'game.label');
    click('#chart th button', 'Part');
    shows('#chart tbody tr', 'ecsnap.');

    await follow('nav a', 'Entities');
    same([focused(), one('#bad-url').hidden], ['tree', true]);
    same(search('\\xaegnp'), [door]);
    same(search('#1'), [door]);
    same(search('#123'), ['member 120', 'Guild']);
    for (const query of ['x: -18.5', 'x:-18.5, y: -10', 'Has:Serial', 'tag:enemy', 'key:17']) same([query, search(query)], [query, [door]]);
    same(search('name:AirAlarm').length, 1);
    same(search('entity'), []);
    shows('#count', '0 of 153 entities. Every word must match');

    search('id:0');
    press('/', 'Enter');
    same(chosen(), 'Guild');
    search('#123');
    press('/', 'Enter');
    same(chosen(), 'member 120');
    await follow('#inspector .card a', 'Guild');
    same(focused(), 'inspector');
    const list = withText('#inspector details', 'members');
    await new Promise((resolve) => {
      list.addEventListener('toggle', resolve);
      list.open = true;
    });
    click('#inspector button', 'Show more');
    same(focused(), '100');
    withText('#inspector .card a', 'member 120').scrollIntoView({block: 'center'});
    const scrolled = one('#inspector').scrollTop;
    same(scrolled > 1000, true);
    await follow('#inspector .card a', 'member 120');
    same(one('#inspector').scrollTop, 0);
    await navigate(() => history.back());
    same([chosen(), one('#inspector').scrollTop, focused()], ['Guild', scrolled, '#123 member 120']);

    for (let visit = 0; visit < 2; ++visit) {
      await follow('#inspector h3 a', 'game.roster');
      const {top, bottom} = one('#schemas .chosen').getBoundingClientRect();
      same([visit, top > 0 && bottom < innerHeight, one('#schemas').scrollTop > 0], [visit, true, true]);
      one('#schemas').scrollTop = 0;
      await navigate(() => history.back());
    }

    search('id:2');
    press('/', 'Enter');
    shows('#inspector', `door link 17 → #1 ${door}`, 'lost link "gone" not in this save', 'none null link', '(Likes, #0 Guild)');
    await follow('#inspector .link a', '#1');
    shows('#inspector', 'key 17', '#2 game.lever', 'shared object 1');

    await follow('nav a', 'Plot');
    shows('#plot', 'game.position', '2 of 2 rows: x from -18.5 to 10, and y from -10 to 10');
    const canvas = one('#plot canvas');
    const {left, top, width, height} = canvas.getBoundingClientRect();
    const scale = Math.min((width - 40) / 28.5, (height - 40) / 20);
    const [x, y] = [width / 2 + 14.25 * scale, height / 2 - 10 * scale];
    same(canvas.getContext('2d').getImageData(x, y, 1, 1).data[3], 255);
    await navigate(() => canvas.dispatchEvent(new MouseEvent('click', {clientX: left + x, clientY: top + y})));
    same(chosen(), 'Guild');
  },

  async flat() {
    await follow('nav a', 'Entities');
    same(names(), ['Ada', 'Bo']);
    await follow('nav a', 'Plot');
    shows('#plot', '2 of 2 rows: x from -10 to 10, and z from -5 to 5');
    const canvas = one('#plot canvas');
    const {left, top, width, height} = canvas.getBoundingClientRect();
    const scale = Math.min((width - 40) / 20, (height - 40) / 10);
    const [x, y] = [width / 2 + 10 * scale, height / 2 - 5 * scale];
    const send = (type, right) =>
      canvas.dispatchEvent(new PointerEvent(type, {clientX: left + x + right, clientY: top + y, buttons: 1}));
    const isDrawn = (right) => canvas.getContext('2d').getImageData(x + right, y, 1, 1).data[3] === 255;
    const place = location.hash;
    send('pointerdown', 0);
    send('pointermove', -100);
    send('click', -100);
    same([isDrawn(0), isDrawn(-100), location.hash], [false, true, place]);
    canvas.focus();
    await navigate(() => press('ArrowRight', '+', 'Enter'));
    shows('#inspector', 'text "Bo"');
    await follow('nav a', 'Plot');
    await follow('#plot a', 'x and y');
    shows('#plot', 'x from -10 to 10, and y from 0 to 1');
  },

  large() {
    shows('#left-out', 'leaves out the last 10,000 of 60,000 entities; 1 value');
    shows('#inspector', '#59999 alive, left out', 'parent left out', 'Left out: it is too large');
    one('#tree').focus();
    press('End');
    same(chosen(), 'Entity 49999');
    same(all('.row').length < 100, true);
  },
};

async function run(name) {
  try {
    await scenarios[name]();
  } catch (error) {
    failures.push(error.stack);
  }
  const verdict = document.createElement('output');
  verdict.textContent = failures.join('\n') || 'passed';
  document.documentElement.replaceChildren(verdict);
}
