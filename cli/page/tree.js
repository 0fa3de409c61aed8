// The entity tree, or the results of a search. Only the rows in sight exist as elements.

const rowHeight = 24;
const deepestIndent = 12;

class Tree {
  #box = byId('tree');
  #canvas = byId('rows');
  #rows = [];
  #world;
  #query;
  #chosen;
  #choose;

  // `choose(entity, byKey)` is told what the user picks.
  constructor(choose) {
    this.#choose = choose;
    this.#box.addEventListener('scroll', () => this.#draw());
    this.#box.addEventListener('click', (event) => this.#click(event));
    this.#box.addEventListener('keydown', (event) => this.#press(event));
    new ResizeObserver(() => this.#draw()).observe(this.#box);
  }

  show(world, query, chosen) {
    const changed = world !== this.#world || query !== this.#query;
    const moved = chosen !== this.#chosen;
    [this.#world, this.#query, this.#chosen] = [world, query, chosen];
    let opened = false;
    for (let above = query ? null : chosen?.parent; above; above = above.parent) {
      opened ||= !above.open;
      above.open = true;
    }
    if (changed || opened) this.#list();
    if (changed) this.#box.scrollTop = 0;
    if (changed || moved) this.#scrollTo(this.#rows.indexOf(chosen));
    this.#draw();
  }

  // Takes the focus. It opens the first row if `atFirst` is set, or if the open entity is not listed.
  enter(atFirst) {
    this.#box.focus();
    if (this.#rows.length && (atFirst || !this.#rows.includes(this.#chosen))) this.#choose(this.#rows[0], false);
  }

  #list() {
    const {entities, roots} = this.#world;
    this.#rows = this.#query ? findEntities(this.#world, this.#query) : [];
    for (const waiting = this.#query ? [] : [...roots].reverse(); waiting.length;) {
      const entity = waiting.pop();
      this.#rows.push(entity);
      for (let i = entity.open ? entity.children.length : 0; i > 0; --i) waiting.push(entity.children[i - 1]);
    }
    this.#canvas.style.height = `${this.#rows.length * rowHeight}px`;
    const all = counted(entities.length, 'entity', 'entities') + (this.#world.partial ? ' on this page' : '');
    const hint = this.#query && this.#rows.length === 0 && `. ${searchHint}`;
    fill(byId('count'), this.#query && `${grouped(this.#rows.length)} of `, all, hint);
  }

  #scrollTo(index) {
    if (index < 0) return;
    const {scrollTop, clientHeight} = this.#box;
    const top = index * rowHeight;
    const nearest = Math.min(top, Math.max(scrollTop, top + rowHeight - clientHeight));
    this.#box.scrollTop = Math.abs(nearest - scrollTop) > 2 * rowHeight ? top - clientHeight / 2 : nearest;
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.#box.scrollTop / rowHeight) - 10);
    const count = Math.ceil(this.#box.clientHeight / rowHeight) + 20;
    const shown = this.#rows.slice(first, first + count);
    fill(this.#canvas, shown.map((entity, i) => this.#row(entity, first + i)));
    this.#box.setAttribute('aria-activedescendant', shown.includes(this.#chosen) ? `row-${this.#chosen.id}` : '');
  }

  #row(entity, index) {
    const depth = this.#query ? 0 : entity.depth;
    const guess = !entity.name && guessedName(entity);
    const pools = entity.pools.slice(0, 12).map((number) => this.#world.pools[number].key);
    const row = el(entity.inactive ? 'div.row.inactive' : 'div.row',
      el('span.twist'), el('span.mono.dim', idText(entity)),
      entity.name ? el('span.name', entity.name) : guess && el('span.name.guess', guess),
      entity.trouble && el('span.chip.bad', entity.trouble),
      depth > deepestIndent && chip(`depth ${grouped(depth)}`),
      entity.tags.slice(0, 3).map(chip),
      el('span.hint', !entity.name && pools.filter((key) => !key.startsWith('ecsnap.')).join(', ')),
      entity.children.length > 0 && el('span.mono.dim', grouped(entity.children.length)));
    row.style.top = `${index * rowHeight}px`;
    row.style.paddingLeft = `${4 + 14 * Math.min(depth, deepestIndent)}px`;
    if (this.#canOpen(entity)) row.setAttribute('aria-expanded', entity.open);
    return withAttributes(row, {
      id: `row-${entity.id}`, role: 'treeitem', 'data-index': index,
      'aria-level': depth + 1, 'aria-selected': entity === this.#chosen,
    });
  }

  #canOpen(entity) {
    return !this.#query && entity?.children.length > 0;
  }

  #toggle(entity) {
    entity.open = !entity.open;
    this.#list();
    this.#draw();
  }

  #click({target, detail}) {
    const entity = this.#rows[target.closest('.row')?.dataset.index];
    if (this.#canOpen(entity) && (target.matches('.twist') || detail === 2)) this.#toggle(entity);
    else if (entity) this.#choose(entity, false);
  }

  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const at = this.#rows.indexOf(this.#chosen);
    const entity = this.#rows[at];
    const page = Math.max(1, Math.floor(this.#box.clientHeight / rowHeight) - 1);
    const go = (index) => {
      const next = this.#rows[Math.max(0, Math.min(index, this.#rows.length - 1))];
      if (next) this.#choose(next, true);
    };
    switch (event.key) {
      case 'ArrowDown': go(at + 1); break;
      case 'ArrowUp': go(at - 1); break;
      case 'PageDown': go(at + page); break;
      case 'PageUp': go(at - page); break;
      case 'Home': go(0); break;
      case 'End': go(Infinity); break;
      case 'ArrowRight':
        if (this.#canOpen(entity)) entity.open ? go(at + 1) : this.#toggle(entity);
        break;
      case 'ArrowLeft':
        if (this.#canOpen(entity) && entity.open) this.#toggle(entity);
        else if (!this.#query && entity?.parent) this.#choose(entity.parent, true);
        break;
      default: return;
    }
    event.preventDefault();
  }
}
