// SPDX-License-Identifier: GPL-2.0-or-later
// Draws the rows that are in sight, and turns the pointer and the keys into boxes. The canvas is
// only as large as the window; an empty element in front of it does the scrolling.

const ROW_HEIGHT = 18;
const TEXT_MARGIN = 3;
const LEAST_TEXT_WIDTH = 20;
const FEWEST_CHARACTERS = 3;
const LAYOUT_MILLISECONDS = 6;
const TRUNK_SHARE = 0.7;

class Graph {
	#layout;
	#frameRequest = null;
	#textWidths = new Map();

	// `listener` has onZoom(box), onHover(tile, event) and onCursor(box).
	constructor(container, listener) {
		this.container = container;
		this.listener = listener;
		this.canvas = container.querySelector("canvas");
		this.scroller = container.querySelector(".scroller");
		// The box that the keys are on, and the label whose boxes are outlined.
		this.cursor = null;
		this.outlinedLabel = null;

		this.scroller.addEventListener("scroll", () => this.draw());
		this.scroller.addEventListener("pointermove", event => this.#hover(event));
		this.scroller.addEventListener("pointerleave", () => this.#hover(null));
		this.scroller.addEventListener("click", event => this.#click(event));
		new ResizeObserver(() => this.#layOutAgain()).observe(container);
	}

	// An inverted graph hangs from the top.
	show(zoomed, { hangs, theme, search }) {
		Object.assign(this, { hangs, theme, search });
		if (zoomed === this.zoomed)
			return this.draw();
		const last = this.zoomed;
		const hasOnlyNewWeights = zoomed.tree.constructor === last?.tree.constructor &&
			zoomed.depth === last.depth && zoomed.label === last.label && zoomed.tree !== last.tree;

		if (this.cursor?.tree !== zoomed.tree)
			this.cursor = null;
		this.zoomed = zoomed;
		this.scroller.classList.toggle("hangs", hangs);
		this.#layOutAgain();
		if (hasOnlyNewWeights)
			return;
		if (zoomed.parent || hangs)
			this.#reveal(zoomed.depth, Math.floor(this.#rowsInSight / 2));
		else
			this.#skipTrunk();
	}

	// A graph that is taller than the window opens where it starts to branch.
	#skipTrunk() {
		let box = this.zoomed;

		while (box.children[0]?.weight > TRUNK_SHARE * this.zoomed.weight)
			box = box.children[0];
		this.#scrollTo(0);
		if (box.depth > this.#rowsInSight / 3)
			this.#reveal(box.depth, this.#rowsInSight - 4);
	}

	#layOutAgain() {
		if (!this.zoomed)
			return;
		this.#layout = new Layout(this.zoomed, this.scroller.clientWidth);
		this.#extendLayout(this.#rowsToDraw, LAYOUT_MILLISECONDS);
		this.draw();
	}

	// In pixels from the root's edge.
	get #scrolled() {
		return Math.abs(this.scroller.scrollTop);
	}

	get #rowsInSight() {
		return Math.floor(this.canvas.clientHeight / ROW_HEIGHT);
	}

	// Those in sight, and all that come before them.
	get #rowsToDraw() {
		return Math.ceil(this.#scrolled / ROW_HEIGHT) + this.#rowsInSight + 1;
	}

	#scrollTo(offset) {
		this.scroller.scrollTop = this.hangs ? offset : -offset;
	}

	// Scrolls as little as brings a row into sight, with some of those after it.
	#reveal(depth, rowsAfter) {
		this.#extendLayout(depth + rowsAfter + 1);
		const end = Math.min(depth + rowsAfter + 1, this.#layout.rows.length) * ROW_HEIGHT;

		this.#scrollTo(clamp(this.#scrolled, Math.max(0, end - this.canvas.clientHeight),
				     Math.max(0, depth - 1) * ROW_HEIGHT));
		this.draw();
	}

	#extendLayout(rowCount, milliseconds = 0) {
		const layout = this.#layout;

		layout.extend(rowCount, milliseconds);
		const rows = layout.rows.length + (layout.isComplete ? 0 : this.#rowsInSight);
		this.scroller.firstChild.style.height = rows * ROW_HEIGHT + "px";
	}

	// However often it is asked for, it is done once for a frame of the screen.
	draw() {
		this.#frameRequest ??= requestAnimationFrame(() => {
			this.#frameRequest = null;
			this.#drawNow();
		});
	}

	#drawNow() {
		this.#extendLayout(this.#rowsToDraw);
		const context = prepareCanvas(this.canvas);
		const scrolled = this.#scrolled, height = this.canvas.clientHeight;
		const first = Math.floor(scrolled / ROW_HEIGHT);

		this.#layout.rows.slice(first, this.#rowsToDraw).forEach((row, i) => {
			const offset = (first + i) * ROW_HEIGHT - scrolled;
			const top = Math.round(this.hangs ? offset : height - offset - ROW_HEIGHT);

			for (const tile of row)
				this.#drawTile(context, tile, top);
		});
	}

	#drawTile(context, { box, left, width }, top) {
		const snap = x => Math.round(x * devicePixelRatio) / devicePixelRatio;
		const gap = width > 3 ? 1 : 0;
		const area = [snap(left), top, snap(left + width) - snap(left) - gap, ROW_HEIGHT - 1];

		if (!box) {
			context.globalAlpha = 0.6;
			return this.theme.fill(context, this.theme.line, null, ...area);
		}
		const isDimmed = this.search ? !this.search.hasLabel[box.label] : box.depth < this.zoomed.depth;

		context.globalAlpha = isDimmed ? 0.42 : 1;
		this.#fillBox(context, box, area);
		context.globalAlpha = isDimmed ? 0.7 : 1;
		if (width >= LEAST_TEXT_WIDTH + 2 * TEXT_MARGIN) {
			context.fillStyle = this.theme.ink;
			context.fillText(this.#caption(context, box, width - 2 * TEXT_MARGIN),
					 area[0] + TEXT_MARGIN, top + ROW_HEIGHT / 2);
		}
		if (box === this.cursor || box.label === this.outlinedLabel) {
			const lineWidth = box === this.cursor ? 2 : 1;

			Object.assign(context, { globalAlpha: 1, strokeStyle: this.theme.ink, lineWidth });
			context.strokeRect(area[0] + lineWidth / 2, top + lineWidth / 2,
					   Math.max(0, area[2] - lineWidth), area[3] - lineWidth);
		}
	}

	#fillBox(context, box, area) {
		const { theme } = this;
		const { selection, profile } = box.tree;
		const { kind, shade } = profile.labels[box.label];

		if (selection.base)
			return theme.fill(context, theme.changeColour(box.change.strength), kind, ...area);
		if (this.search?.hasLabel[box.label])
			return theme.fill(context, theme.colour("match", shade), kind, ...area);

		// The part of a box that was spent blocked is its right end.
		const [left, top, width, height] = area;
		const blocked = isFrame({ kind }) ? Math.round(width * box.blockedShare) : 0;

		if (blocked < width)
			theme.fill(context, theme.colour(kind, shade), kind, left, top, width - blocked, height);
		if (blocked)
			theme.fill(context, theme.colour("blocked", shade), kind, left + width - blocked, top, blocked, height);
	}

	// The name, or else the name without its scope, or else the start of that.
	#caption(context, box, room) {
		const { name, short = name, brief = short } = box.tree.profile.labels[box.label];
		const widthOf = text => {
			if (!this.#textWidths.has(text))
				this.#textWidths.set(text, context.measureText(text).width);
			return this.#textWidths.get(text);
		};

		if (widthOf(short) <= room)
			return short;
		if (widthOf(brief) <= room)
			return brief;
		const characters = [...brief.slice(0, Math.ceil(brief.length * room / widthOf(brief)))];

		do
			characters.pop();
		while (characters.length && context.measureText(characters.join("") + "…").width > room);
		return characters.length < FEWEST_CHARACTERS ? "" : characters.join("") + "…";
	}

	#tileUnder({ clientX, clientY }) {
		const { left, top, bottom } = this.canvas.getBoundingClientRect();
		const offset = this.#scrolled + (this.hangs ? clientY - top : bottom - clientY);

		return this.#layout.tileAt(Math.floor(offset / ROW_HEIGHT), clientX - left);
	}

	#hover(event) {
		const tile = event && this.#tileUnder(event);

		this.scroller.style.cursor = tile ? "pointer" : "";
		this.outline(tile?.box?.label ?? null);
		this.listener.onHover(tile, event);
	}

	outline(label) {
		if (label === this.outlinedLabel)
			return;
		this.outlinedLabel = label;
		this.draw();
	}

	// Where the parent is as wide as it can be, the narrow children open at their heaviest.
	#click(event) {
		const tile = this.#tileUnder(event);

		if (!tile)
			return;
		this.cursor = null;
		this.listener.onZoom(tile.box ??
			(tile.parent === this.zoomed ? tile.narrow[0] : tile.parent));
		this.#hover(event);
	}

	// Along a row, past the edges of the zoomed box if need be.
	#neighbour(box, direction) {
		const inRow = (this.#layout.rows[box.depth] ?? []).filter(tile => tile.box).map(tile => tile.box);
		const boxes = box.depth > this.zoomed.depth ? inRow : box.parent?.children ?? [];

		return boxes[boxes.indexOf(box) + direction];
	}

	// Returns whether the key was one of the graph's.
	press(key) {
		const from = this.cursor ?? this.zoomed;
		const inward = () => from.depth < this.zoomed.depth ? this.zoomed.path[from.depth + 1] : from.children[0];
		const outward = () => from.parent;
		const move = {
			ArrowUp: this.hangs ? outward : inward,
			ArrowDown: this.hangs ? inward : outward,
			ArrowLeft: () => this.#neighbour(from, -1),
			ArrowRight: () => this.#neighbour(from, 1),
			Home: () => from.tree.root,
			End: () => Graph.#heaviestEnd(from),
		}[key];

		if (move)
			this.#moveCursor(move() ?? from);
		else if (key === "Enter")
			this.listener.onZoom(from);
		else if (key === "Backspace")
			this.listener.onZoom(this.zoomed.parent ?? this.zoomed);
		else if (key === "PageUp" || key === "PageDown")
			this.scroller.scrollTop += (key === "PageUp" ? -1 : 1) * (this.#rowsInSight - 1) * ROW_HEIGHT;
		else
			return false;
		return true;
	}

	static #heaviestEnd(box) {
		while (box.children.length)
			box = box.children[0];
		return box;
	}

	// The zoom follows a cursor that would otherwise be out of sight.
	#moveCursor(box) {
		this.cursor = box;
		this.#extendLayout(box.depth + 1);
		if (!this.#layout.rows[box.depth]?.some(tile => tile.box === box))
			this.listener.onZoom(box);
		this.#reveal(box.depth, 1);
		this.listener.onCursor(box);
	}
}
