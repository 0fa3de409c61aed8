// Shows the place that the URL's fragment names, so that links, back and forward all work alike.

const views = {overview: 'Overview', entities: 'Entities', plot: 'Plot', resources: 'Resources', schemas: 'Schemas'};
const searchBox = byId('search');
const drawn = new Map();
const lastInEntities = new Map();
const visits = new Visits();
let here;

// What the URL gets wrong is left out of the place, and listed in `faults`.
function placeInUrl(faults) {
  const given = new URLSearchParams(location.hash.slice(1));
  const take = (name, isRight) => {
    if (!given.has(name)) return undefined;
    if (isRight(given.get(name))) return given.get(name);
    faults.push(`${name} "${given.get(name)}"`);
    return undefined;
  };
  const number = (name, count = Infinity) => {
    const text = take(name, (one) => /^\d+$/.test(one) && Number(one) < count);
    return text && Number(text);
  };
  const view = take('view', (one) => Object.hasOwn(views, one));
  const world = number('world', worlds.length) || undefined;
  return {
    view: worlds.length > 0 && view ? view : 'overview', world, entity: number('entity'),
    pool: number('pool', worlds[world ?? 0]?.pools.length), shared: number('shared'),
    axes: take('axes', (one) => planes.includes(one)), q: given.get('q') ?? '',
  };
}

const panelOf = (place) => byId(place.view === 'entities' ? 'inspector' : place.view);
const keyOf = (place) =>
  (place.view === 'overview' ? '' : `${place.world} ${place.entity} ${place.pool} ${place.shared} ${place.axes}`);

// Typing and arrow keys replace the place, so that they do not fill the history.
function go(place, replace) {
  if (fragmentOf(place) === fragmentOf(here)) return;
  if (!replace) visits.leave(panelOf(here), keyOf(here));
  visits.go(fragmentOf(place), replace);
  byId('bad-url').hidden = true;
  show(place);
}

// After a link, Back or Forward. The focus goes where it was, or else to what the keys should now scroll.
function followUrl() {
  if (here) visits.leave(panelOf(here), keyOf(here));
  const faults = [];
  const place = placeInUrl(faults);
  const panel = panelOf(place);
  const visit = visits.arrive();
  const returns = visit?.key === keyOf(place);
  fill(byId('bad-url'), `This save has no ${faults.join(' and no ')}, so the page has ignored that part of the address.`)
    .hidden = faults.length === 0;
  if (returns) {
    fill(panel, visit.nodes);
    drawn.set(panel, visit.key);
  }
  show(place);
  if (returns) [panel.scrollTop, byId('tree').scrollTop] = [visit.scroll, visit.treeScroll];
  else panel.querySelector('.chosen')?.scrollIntoView({block: 'center'});
  const fresh = place.view === 'entities' && place.entity === undefined ? byId('tree') : panel;
  const canReturn = returns && visit.focus !== document.body && visit.focus.getClientRects().length > 0;
  focusOn(canReturn ? visit.focus : fresh, {preventScroll: true});
}

// A panel that has not changed keeps its scroll position and what was opened in it.
function draw(content) {
  const panel = panelOf(here);
  if (drawn.get(panel) === keyOf(here)) return;
  drawn.set(panel, keyOf(here));
  fill(panel, content()).scrollTop = 0;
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
  if (here.view === 'entities') lastInEntities.set(world, here);
  byId('world').selectedIndex = here.world ?? 0;
  showTabs(world);
  if (here.view === 'overview') draw(overview);
  if (here.view === 'plot') draw(() => plotView(world, here.pool, here.axes));
  if (here.view === 'schemas') draw(() => schemas(world, here.pool));
  if (here.view === 'resources') draw(() => resources(world, here.shared));
  if (here.view !== 'entities') return;
  if (searchBox.value !== here.q) searchBox.value = here.q;
  tree.show(world, here.q.trim(), world.byId.get(here.entity));
  draw(() => inspector(world, here.entity));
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
  tree.enter(event.key === 'Enter' && here.q.trim() !== '');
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
addEventListener('hashchange', followUrl);
// A link to the present place changes no URL.
addEventListener('click', ({target}) => {
  if (target.closest('a')?.hash === location.hash) panelOf(here).querySelector('.chosen')?.scrollIntoView({block: 'center'});
});

byId('title').textContent = document.title;
fill(byId('world'), worlds.map((world) => el('option', world.label))).hidden = worlds.length < 2;
fill(byId('tabs'), Object.entries(views).map(([view, name]) => withAttributes(el('a', name), {'data-view': view})));
showWhatIsLeftOut();
followUrl();
