// SPDX-License-Identifier: GPL-2.0-or-later
// The trees that are drawn. A box merges some of the profile's nodes, and finds its children only
// when it is wide enough to show them, so no view costs more than what can be seen of it.

class Box {
	#children;
	#blockedShare;
	#change;

	constructor(tree, parent, label) {
		this.tree = tree;
		this.parent = parent;
		this.label = label;
		this.depth = parent ? parent.depth + 1 : 0;
		// The nodes whose weights it has.
		this.nodes = [];
		// Among callers: for each of those, the node that comes next on the way to the root.
		this.callers = null;
		this.weight = 0;
	}

	// The heaviest first.
	get children() {
		return this.#children ??= this.tree.split(this);
	}

	get blockedShare() {
		const { measure, shown: { blocked } } = this.tree.selection;
		return this.#blockedShare ??= blocked ? this.sum(blocked) / this.weight : +(measure.kind === "off-cpu");
	}

	// Only in a comparison.
	get change() {
		return this.#change ??= this.tree.selection.change(sums => this.sum(sums));
	}

	sum(sums, part = this.tree.part) {
		let sum = 0;

		for (const node of this.nodes)
			sum += sums[part](node);
		return sum;
	}

	// The boxes from the root to this one.
	get path() {
		const path = [];
		for (let box = this; box; box = box.parent)
			path.push(box);
		return path.reverse();
	}
}

class BoxTree {
	// `part` is the method of the sums by which its boxes weigh their nodes.
	constructor(selection, part, focus, nodes) {
		this.selection = selection;
		this.profile = selection.profile;
		this.part = part;
		// While a box is being split: its child for each label.
		this.childByLabel = new Array(this.profile.labels.length).fill(null);
		this.root = new Box(this, null, focus ?? this.profile.label[ROOT]);
		this.root.nodes = nodes;
		this.root.weight = this.root.sum(selection.shown.weight);
	}

	split(box) {
		const children = [];

		this.forEachChild(box, (node, label) => {
			let child = this.childByLabel[label];

			if (!child)
				children.push(child = this.childByLabel[label] = new Box(this, box, label));
			child.nodes.push(node);
			return child;
		});
		for (const child of children) {
			child.weight = child.sum(this.selection.shown.weight);
			this.childByLabel[child.label] = null;
		}
		return children.filter(child => child.weight)
			.sort((a, b) => b.weight - a.weight || a.label - b.label);
	}

	// The box that is as far as this tree goes along the path to a box of another tree.
	follow(other) {
		let box = this.root;

		for (const { label } of other.path.slice(1)) {
			const child = box.children.find(each => each.label === label);
			if (!child)
				break;
			box = child;
		}
		return box;
	}
}

// From the start of each stack, or from the calls of the label `focus`, towards the callees.
class CalleeTree extends BoxTree {
	constructor(selection, { focus, mergesThreads }) {
		const { profile } = selection;
		const tops = mergesThreads ? profile.childrenOf(ROOT) : [ROOT];

		super(selection, "total", focus, focus === null ? tops : profile.callsOf(focus));
	}

	forEachChild(box, add) {
		const { end, label } = this.profile;

		for (const node of box.nodes) {
			for (let child = node + 1; child < end[node]; child = end[child]) {
				if (this.selection.reaches(child))
					add(child, label[child]);
			}
		}
	}
}

// From the end of each stack, or from the calls of the label `focus`, towards the callers.
class CallerTree extends BoxTree {
	constructor(selection, { focus, mergesThreads }) {
		const { profile } = selection;

		if (focus === null) {
			super(selection, "self", focus, selection.endings());
			this.root.callers = this.root.nodes;
		} else {
			super(selection, "total", focus, profile.callsOf(focus));
			this.root.callers = this.root.nodes.map(node => profile.parent[node]);
		}
		this.mergesThreads = mergesThreads;
	}

	forEachChild(box, add) {
		const { parent, label } = this.profile;

		for (let i = 0; i < box.nodes.length; i++) {
			const caller = box.callers[i];

			if (caller !== ROOT && !(this.mergesThreads && parent[caller] === ROOT))
				(add(box.nodes[i], label[caller]).callers ??= []).push(parent[caller]);
		}
		box.callers = null;
	}
}

// Where the boxes go, a row at a time. A tile is { box, left, width }; one without a box stands
// for the children of `parent` that are too `narrow` to draw.
class Layout {
	static LEAST_WIDTH = 1;

	constructor(zoomed, width) {
		this.scale = zoomed.weight ? width / zoomed.weight : 0;
		this.rows = zoomed.path.map(box => [{ box, left: 0, width }]);
		this.isComplete = false;
	}

	// Lays out at least `rowCount` rows, if there are so many, and more for a few milliseconds.
	extend(rowCount, milliseconds) {
		const deadline = performance.now() + milliseconds;

		while (!this.isComplete && (this.rows.length < rowCount || performance.now() < deadline)) {
			const row = [];

			for (const tile of this.rows.at(-1)) {
				if (tile.box)
					this.#placeChildren(tile, row);
			}
			if (row.length)
				this.rows.push(row);
			else
				this.isComplete = true;
		}
	}

	// Those that were blocked go to the right, over the blue part of their parent.
	#placeChildren({ box: parent, left }, row) {
		const isWide = box => box.weight * this.scale >= Layout.LEAST_WIDTH;
		const narrow = parent.children.filter(box => !isWide(box));
		const weight = narrow.reduce((sum, box) => sum + box.weight, 0);

		for (const box of parent.children.filter(isWide).sort((a, b) => a.blockedShare - b.blockedShare)) {
			row.push({ box, left, width: box.weight * this.scale });
			left += box.weight * this.scale;
		}
		if (isWide({ weight }))
			row.push({ parent, narrow, weight, left, width: weight * this.scale });
	}

	tileAt(depth, x) {
		return this.rows[depth]?.find(({ left, width }) => x >= left && x < left + width);
	}
}
