// Shows the place that the URL's fragment names, so that links, back and forward all work alike.

const views = {overview: 'Overview', entities: 'Entities', resources: 'Resources', schemas: 'Schemas'};
const searchBox = byId('search');
const drawn = new Map();
const lastInEntities = new Map();
let here;

function placeInUrl() {
  const given = new URLSearchParams(location.hash.slice(1));
  const number = (name) => (/^\d+$/.test(given.get(name)) ? Number(given.get(name)) : undefined);
  return {
    view: worlds.length > 0 && Object.hasOwn(views, given.get('view')) ? given.get('view') : 'overview',
    world: (number('world') < worlds.length && number('world')) || undefined,
    entity: number('entity'), pool: number('pool'), shared: number('shared'), q: given.get('q') ?? '',
  };
}

// Typing and arrow keys replace the place, so that they do not fill the history.
function go(place, replace) {
  if (fragmentOf(place) === fragmentOf(here)) return;
  try {
    history[replace ? 'replaceState' : 'pushState'](null, '', fragmentOf(place));
  } catch {
    // Browsers limit how often the URL may change. The page goes there all the same.
  }
  show(place);
}

// A panel that has not changed keeps its scroll position and what was opened in it.
function draw(id, key, content) {
  if (drawn.get(id) === key) return;
  drawn.set(id, key);
  const panel = fill(byId(id), content());
  panel.scrollTop = 0;
  panel.querySelector('.chosen')?.scrollIntoView({block: 'center'});
}

function showTabs(world) {
  for (const tab of byId('tabs').children) {
    const {view} = tab.dataset;
    tab.href = fragmentOf((view === 'entities' && lastInEntities.get(world)) || {view, world: here.world});
    if (view === here.view) tab.setAttribute('aria-current', 'page');
    else tab.removeAttribute('aria-current');
    byId(view).hidden = view !== here.view;
  }
}

function show(place) {
  here = place;
  const world = worlds[here.world ?? 0];
  const key = `${here.world} ${here.entity} ${here.pool} ${here.shared}`;
  if (here.view === 'entities') lastInEntities.set(world, here);
  byId('world').selectedIndex = here.world ?? 0;
  showTabs(world);
  if (here.view === 'overview') draw('overview', '', overview);
  if (here.view === 'schemas') draw('schemas', key, () => schemas(world, here.pool));
  if (here.view === 'resources') draw('resources', key, () => resources(world, here.shared));
  if (here.view !== 'entities') return;
  if (searchBox.value !== here.q) searchBox.value = here.q;
  tree.show(world, here.q.trim(), world.byId.get(here.entity));
  draw('inspector', key, () => inspector(world, here.entity));
}

function showWhatIsLeftOut() {
  const total = (count) => worlds.reduce((sum, world) => sum + count(world), 0);
  const cut = worlds.filter((world) => world.partial);
  const shared = total((world) => world.sharedTotal - world.shared.length);
  const values = sumOf(worlds, 'omittedValues');
  const losses = [
    ...cut.slice(0, 5).map((world) =>
      `the last ${grouped(world.total - world.entities.length)} of ${counted(world.total, 'entity', 'entities')}` +
      (worlds.length > 1 ? ` in ${world.label}` : '')),
    cut.length > 5 && `entities of ${counted(cut.length - 5, 'more world')}`,
    shared && counted(shared, 'shared object'),
    values && `${counted(values, 'value')}, marked in place`,
  ].filter(Boolean);
  byId('left-out').hidden = losses.length === 0;
  if (losses.length === 0) return;
  fill(byId('left-out'), el('strong', `This page leaves out ${losses.join('; ')}. `),
    'The search does not see them; the chart and the counts cover the whole file. ', el('code', 'ecsnap dump'),
    ' shows everything.');
}

const tree = new Tree((entity, byKey) => go({...here, entity: entity.id}, byKey));

searchBox.addEventListener('input', () => go({...here, q: searchBox.value}, true));
searchBox.addEventListener('keydown', (event) => {
  if (event.isComposing || (event.key !== 'ArrowDown' && event.key !== 'Enter')) return;
  event.preventDefault();
  tree.enter();
});
addEventListener('keydown', (event) => {
  if (event.key === 'Escape' && here.view === 'entities') go({...here, q: ''}, true);
  if (event.key !== '/' || event.target === searchBox || event.ctrlKey || event.metaKey || !worlds.length) return;
  event.preventDefault();
  const world = worlds[here.world ?? 0];
  go(lastInEntities.get(world) ?? world.place('entities', {q: ''}), false);
  searchBox.focus();
  searchBox.select();
});
byId('world').addEventListener('change', ({target}) => {
  go(worlds[target.selectedIndex].place(here.view, {q: ''}), false);
});
addEventListener('hashchange', () => show(placeInUrl()));

byId('title').textContent = document.title;
fill(byId('world'), worlds.map((world) => el('option', world.label))).hidden = worlds.length < 2;
fill(byId('tabs'), Object.entries(views).map(([view, name]) => withAttributes(el('a', name), {'data-view': view})));
showWhatIsLeftOut();
show(placeInUrl());
