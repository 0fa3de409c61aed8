// The save, from the data that report.cpp and report_world.cpp put in the page.

const save = JSON.parse(byId('summary').textContent);

class World {
  constructor(summary, number) {
    Object.assign(this, summary, JSON.parse(byId(`index-${number}`).textContent), {number});
    this.label = this.name || (save.worlds.length > 1 ? `World ${number + 1}` : 'World');

    // "<" is put back so that it can be searched for.
    const text = byId(`values-${number}`).textContent.replace(/\\\\|\\u003c/g, (m) => (m.length === 2 ? m : '<'));
    const lines = text.split('\n');
    const cells = (line) => (line ? line.split('\t') : []);
    this.shared = cells(lines.pop());
    const resourcePools = this.pools.filter((pool) => pool.resource && pool.rows);
    this.resources = cells(lines.pop()).map((source, i) => ({pool: resourcePools[i], source}));

    // `parentId` is a live entity's id, text for a dead one, or null.
    this.entities = this.entities.map(([id, generation, parentId, order, name, tags, inactive, pools], i) => ({
      id, generation, parentId, order, name: name ?? '', tags, inactive, pools, line: lines[i],
      world: this, parent: null, children: [], depth: 0, open: false, trouble: '',
    }));
    this.partial = this.entities.length < this.total;
    this.byId = new Map(this.entities.map((entity) => [entity.id, entity]));
    this.#buildTree();
    this.#findKeys();
  }

  place(view, more) {
    return {view, world: this.number || undefined, ...more};
  }

  componentsOf(entity) {
    const sources = entity.line.split('\t');
    return entity.pools.map((number, i) => ({pool: this.pools[number], source: sources[i]}));
  }

  // Gives each entity that has a row in the pool, with that row.
  rowsOf(pool) {
    const number = this.pools.indexOf(pool);
    return this.entities.filter((entity) => entity.pools.includes(number))
      .map((entity) => ({entity, source: entity.line.split('\t')[entity.pools.indexOf(number)]}));
  }

  // The components, resources and shared objects that refer or link to an entity, other than its children's parents.
  referrersOf(target) {
    const needle = `{"$entity": ${target.id}}`;
    const mayLink = (text) => target.key !== undefined && text.includes('{"key": {');
    const refers = (source) => source.includes(needle) || (mayLink(source) && hasLinkTo(parseValue(source), target.key));
    const found = [];
    for (const entity of this.entities) {
      if (!entity.line.includes(needle) && !mayLink(entity.line)) continue;
      for (const {pool, source} of this.componentsOf(entity)) {
        const asParent = pool.role === 'parent' && entity.parent === target;
        if (!asParent && refers(source)) found.push({entity, pool});
      }
    }
    for (const {pool, source} of this.resources) if (pool.key !== 'ecsnap.tables' && refers(source)) found.push({pool});
    this.shared.forEach((source, i) => refers(source) && found.push({shared: i + 1}));
    return found;
  }

  #findKeys() {
    this.byKey = new Map();
    for (const pool of this.pools.filter((one) => one.role === 'key' && !one.resource)) {
      for (const {entity, source} of this.rowsOf(pool)) {
        const field = memberOf(parseValue(source), pool.roleField);
        entity.key = field && keyText(field);
        if (entity.key !== undefined && !this.byKey.has(entity.key)) this.byKey.set(entity.key, entity);
      }
    }
  }

  // An entity whose parent cannot be used becomes a root, so that all are in the tree. Nothing here recurses.
  #buildTree() {
    for (const entity of this.entities) {
      if (entity.parentId === null) continue;
      entity.parent = this.byId.get(entity.parentId) ?? null;
      if (entity.parent || Object.hasOwn(this.outsiders, entity.parentId)) continue;
      entity.trouble = typeof entity.parentId === 'string' ? 'dead parent' : 'parent left out';
    }
    const reachedFrom = new Map();
    for (const start of this.entities) {
      let entity = start;
      for (; entity && !reachedFrom.has(entity); entity = entity.parent) reachedFrom.set(entity, start);
      if (entity?.parent && reachedFrom.get(entity) === start) {
        entity.parent = null;
        entity.trouble = 'parent cycle';
      }
    }
    this.roots = [];
    for (const entity of this.entities) (entity.parent?.children ?? this.roots).push(entity);
    // A large tree starts open down to where it branches.
    const small = this.entities.length <= 200;
    for (const waiting = [...this.roots]; waiting.length;) {
      const entity = waiting.pop();
      const few = entity.parent ? entity.parent.open && entity.parent.children.length <= 3 : this.roots.length <= 20;
      entity.open = small || few;
      entity.children.sort((a, b) => a.order - b.order);
      for (const child of entity.children) {
        child.depth = entity.depth + 1;
        waiting.push(child);
      }
    }
  }
}

const worlds = save.worlds.map((summary, number) => new World(summary, number));
const idText = (entity) => (entity.generation ? `${entity.id}v${entity.generation}` : `${entity.id}`);

// For an entity without a name, a short text in one of its components is the best guess at what it is. A text that lies
// deeper, as in an item of a bag, names something else. One that its pool or its field calls a name comes first.
function guessedName(entity) {
  if (entity.guess !== undefined) return entity.guess;
  const texts = entity.world.componentsOf(entity).filter(({source}) => source?.length < 2000 && source.includes('": "'))
    .flatMap(({pool, source}) => (parseValue(source).items ?? []).map((field) => ({pool, ...field})))
    .filter(({type, key, text}) => type === 'string' && key && !key.startsWith('$') && text && text.length <= 60);
  const naming = /name|title|label/i;
  const best = texts.find(({pool}) => naming.test(pool.key)) ?? texts.find(({key}) => naming.test(key)) ?? texts[0];
  return entity.guess = best?.text ?? '';
}
