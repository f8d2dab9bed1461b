// SPDX-License-Identifier: GPL-2.0-or-later
// The stack tree that page_data.c wrote. Weights can pass 2^53, so they are doubles throughout,
// and never meet a bitwise operator or an integer array. Each is then right to 1e-16 of the whole.

// Stands above the tree's top nodes.
const ROOT = 0;

// The other labels are marks: the root, the names of threads, and where stacks were cut.
const isFrame = ({ kind }) => kind !== "thread" && kind !== "cut";

async function unpack(base64) {
	const packed = atob(base64);
	const bytes = new Uint8Array(packed.length);
	for (let i = 0; i < bytes.length; i++)
		bytes[i] = packed.charCodeAt(i);
	const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
	return new Response(stream).json();
}

function accumulate(steps, start) {
	return new Int32Array(steps).map(step => start += step);
}

class Profile {
	constructor(data) {
		Object.assign(this, data);
		this.labels.push({ name: "all", kind: "thread", module: "", shade: 0 });
		this.counts.node = accumulate(data.counts.nodeStep, ROOT + 1);
		this.moments.count = accumulate(data.moments.countStep, 0);
		this.isComparison = this.series.isBase.some(Boolean);
		this.#link(data.nodes);
		this.#findOutermost();
		this.#findCounts();
	}

	// Nodes are in preorder, so a node's descendants are those from it up to its `end`.
	#link({ depth, label }) {
		const count = depth.length + 1;
		const path = [ROOT];

		this.nodeCount = count;
		this.parent = new Int32Array(count);
		this.label = new Int32Array(count).fill(this.labels.length - 1);
		this.label.set(label, ROOT + 1);
		this.end = new Int32Array(count);
		for (let node = ROOT + 1; node < count; node++) {
			this.parent[node] = path[depth[node - 1]];
			path[depth[node - 1] + 1] = node;
		}
		for (let node = count - 1; node >= ROOT; node--) {
			this.end[node] ||= node + 1;
			this.end[this.parent[node]] ||= this.end[node];
		}
	}

	// A recursive function counts once for a sample: at the node with none like it above.
	#findOutermost() {
		const coveredUntil = new Int32Array(this.labels.length);

		this.isOutermost = new Uint8Array(this.nodeCount);
		for (let node = ROOT; node < this.nodeCount; node++) {
			if (node >= coveredUntil[this.label[node]]) {
				this.isOutermost[node] = 1;
				coveredUntil[this.label[node]] = this.end[node];
			}
		}
	}

	// For each node, and for one past the last, how many counts belong to earlier nodes.
	#findCounts() {
		const firstCount = this.firstCount = new Int32Array(this.nodeCount + 1);

		for (const node of this.counts.node)
			firstCount[node + 1]++;
		for (let node = ROOT; node < this.nodeCount; node++)
			firstCount[node + 1] += firstCount[node];
	}

	childrenOf(node) {
		const children = [];
		for (let child = node + 1; child < this.end[node]; child = this.end[child])
			children.push(child);
		return children;
	}

	// Its outermost nodes.
	callsOf(label) {
		const nodes = [];
		for (let node = this.label.indexOf(label); node >= 0; node = this.label.indexOf(label, this.end[node]))
			nodes.push(node);
		return nodes;
	}

	// For each series, whether it is part of a measure on one side of a comparison.
	seriesFlags(measure, isBase) {
		return this.series.isBase.map((side, series) => !!side === isBase && measure.series.includes(series));
	}

	// The period of each thread under a measure.
	threadWeights(measure) {
		const { thread, series, period } = this.counts;
		const counts = this.seriesFlags(measure, false);
		const weights = new Float64Array(this.threads.length);

		for (let count = 0; count < period.length; count++) {
			if (counts[series[count]])
				weights[thread[count]] += period[count];
		}
		return weights;
	}
}

// The labels whose names have some text, or match a /regular expression/. Case matters only if
// the query has a capital.
class Search {
	constructor({ labels, label, end, nodeCount }, query) {
		const test = Search.#compile(query);

		this.hasLabel = Uint8Array.from(labels, ({ name, short = name }) => test(name) || test(short));
		this.hasLabel[label[ROOT]] = false;
		// Whether the stack that ends at each node has a match anywhere.
		this.hasStack = new Uint8Array(nodeCount);
		for (let node = ROOT + 1; node < nodeCount; node++) {
			if (this.hasLabel[label[node]]) {
				this.hasStack.fill(true, node, end[node]);
				node = end[node] - 1;
			}
		}
	}

	// Throws a SyntaxError for a bad expression.
	static #compile(query) {
		const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
		const source = /^\/(.+)\/$/.exec(query)?.[1] ?? literal;
		const pattern = new RegExp(source, query === query.toLowerCase() ? "i" : "");
		return name => pattern.test(name);
	}
}
