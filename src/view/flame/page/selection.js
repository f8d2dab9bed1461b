// SPDX-License-Identifier: GPL-2.0-or-later
// What the nodes weigh under the chosen measure, threads and range of time.

// One quantity, kept for each count. The counts of a node and its descendants are consecutive, so
// running sums give any node's total, and a new selection costs nothing for the nodes themselves.
class Sums {
	#running;
	#byLabel;

	constructor(profile) {
		this.profile = profile;
		this.ofCount = new Float64Array(profile.counts.node.length);
	}

	complete() {
		const running = this.#running = new Float64Array(this.ofCount.length + 1);

		for (let count = 0; count < this.ofCount.length; count++)
			running[count + 1] = running[count] + this.ofCount[count];
		this.whole = running.at(-1);
	}

	// Of the stacks that end at a node.
	self(node) {
		const { firstCount } = this.profile;
		return this.#running[firstCount[node + 1]] - this.#running[firstCount[node]];
	}

	// Of all that pass through it.
	total(node) {
		const { firstCount, end } = this.profile;
		return this.#running[firstCount[end[node]]] - this.#running[firstCount[node]];
	}

	// The arrays `self` and `total`, with an entry for each label.
	get byLabel() {
		return this.#byLabel ??= { self: this.#selfByLabel(), total: this.#totalByLabel() };
	}

	#selfByLabel() {
		const { label, labels, counts } = this.profile;
		const sums = new Float64Array(labels.length);

		for (let count = 0; count < this.ofCount.length; count++)
			sums[label[counts.node[count]]] += this.ofCount[count];
		return sums;
	}

	#totalByLabel() {
		const { label, labels, isOutermost, end } = this.profile;
		const sums = new Float64Array(labels.length);

		for (let node = ROOT + 1; node < label.length;) {
			const total = this.total(node);

			if (isOutermost[node])
				sums[label[node]] += total;
			node = total ? node + 1 : end[node];
		}
		return sums;
	}
}

// The sums of one recording. `blocked` and `variance` are null where they are not needed.
class Side {
	constructor(profile, { measure, threads, range }, isBase) {
		this.profile = profile;
		this.threads = threads;
		this.hasSeries = profile.seriesFlags(measure, isBase);
		this.weight = new Sums(profile);
		this.samples = new Sums(profile);
		this.blocked = measure.kind === "wall" ? new Sums(profile) : null;
		this.variance = profile.isComparison ? new Sums(profile) : null;

		const { counts, moments } = profile;
		if (range) {
			for (let i = 0; i < moments.slice.length; i++) {
				if (moments.slice[i] >= range.start && moments.slice[i] < range.end)
					this.#add(moments.count[i], moments.period[i], moments.samples[i]);
			}
		} else {
			for (let i = 0; i < counts.node.length; i++)
				this.#add(i, counts.period[i], counts.samples[i]);
		}
		for (const sums of [this.weight, this.samples, this.blocked, this.variance])
			sums?.complete();
	}

	has(count) {
		const { series, thread } = this.profile.counts;
		return this.hasSeries[series[count]] && (!this.threads || this.threads[thread[count]]);
	}

	#add(count, period, samples) {
		if (!this.has(count))
			return;
		const { counts, series } = this.profile;
		const isWait = series.isWait[counts.series[count]];

		this.weight.ofCount[count] += period;
		this.samples.ofCount[count] += samples;
		if (this.blocked && isWait)
			this.blocked.ofCount[count] += period;
		// Waits are measured, not sampled, so they bring no noise.
		if (this.variance && !isWait)
			this.variance.ofCount[count] += period * period / samples;
	}
}

class Selection {
	// `threads` has a flag for each thread, and `range` is of slices; either may be null for all.
	constructor(profile, { measure, threads, range, showsBase, comparesShares }) {
		this.profile = profile;
		this.measure = measure;
		this.now = new Side(profile, { measure, threads, range }, false);
		this.base = profile.isComparison ? new Side(profile, { measure, threads }, true) : null;
		// The side that gives the widths.
		this.shown = showsBase ? this.base : this.now;
		this.whole = this.shown.weight.whole;
		this.baseScale = comparesShares && this.base.weight.whole ?
			this.now.weight.whole / this.base.weight.whole : 1;
	}

	// How something changed, given how to `read` its part of any sums. The strength is zero
	// within the noise, as noise.h defines it.
	change(read) {
		const now = read(this.now.weight), base = read(this.base.weight) * this.baseScale;
		const variance = read(this.now.variance) + read(this.base.variance) * this.baseScale ** 2;
		const isNoise = Math.abs(now - base) <= this.profile.noiseDeviations * Math.sqrt(variance);

		return { now, base, strength: isNoise ? 0 : (now - base) / Math.max(now, base) };
	}

	// Whether any stack on either side passes through a node.
	reaches(node) {
		return this.now.weight.total(node) > 0 || this.base?.weight.total(node) > 0;
	}

	// The nodes at which the stacks of either side end.
	endings() {
		const { node } = this.profile.counts, nodes = [];

		for (let count = 0; count < node.length; count++) {
			if ((this.now.weight.ofCount[count] || this.base?.weight.ofCount[count]) && node[count] !== nodes.at(-1))
				nodes.push(node[count]);
		}
		return nodes;
	}

	// A stack counts once, however many of its frames match.
	matchedWeight(search) {
		const { node } = this.profile.counts;
		return this.shown.weight.ofCount.reduce((sum, weight, count) => sum + weight * search.hasStack[node[count]], 0);
	}

	// For each slice of the whole time: its weight, and the parts that are waits and that match.
	activity(search) {
		const { moments, counts, series, sliceCount } = this.profile;
		const [all, blocked, matched] = [0, 1, 2].map(() => new Float64Array(sliceCount));

		for (let i = 0; i < moments.slice.length; i++) {
			const count = moments.count[i], slice = moments.slice[i];

			if (!this.now.has(count))
				continue;
			all[slice] += moments.period[i];
			if (series.isWait[counts.series[count]])
				blocked[slice] += moments.period[i];
			if (search?.hasStack[counts.node[count]])
				matched[slice] += moments.period[i];
		}
		return { all, blocked, matched };
	}
}
