// SPDX-License-Identifier: GPL-2.0-or-later
// What the nodes weigh under the chosen measure, threads and range of time.

// One quantity for each node: of the stacks that end there, and of all that pass through.
class Sums {
	#byLabel;

	constructor(profile) {
		this.profile = profile;
		this.self = new Float64Array(profile.nodeCount);
	}

	complete() {
		const { parent } = this.profile;
		const total = this.total = this.self.slice();

		for (let node = total.length - 1; node > ROOT; node--)
			total[parent[node]] += total[node];
		this.whole = total[ROOT];
	}

	// `self` and `total` for each label.
	get byLabel() {
		return this.#byLabel ??= this.#sumByLabel();
	}

	#sumByLabel() {
		const { label, labels, isOutermost } = this.profile;
		const self = new Float64Array(labels.length), total = new Float64Array(labels.length);

		for (let node = ROOT + 1; node < label.length; node++) {
			self[label[node]] += this.self[node];
			if (isOutermost[node])
				total[label[node]] += this.total[node];
		}
		return { self, total };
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
		const node = counts.node[count];
		const isWait = series.isWait[counts.series[count]];

		this.weight.self[node] += period;
		this.samples.self[node] += samples;
		if (this.blocked && isWait)
			this.blocked.self[node] += period;
		// Waits are measured, not sampled, so they bring no noise.
		if (this.variance && !isWait)
			this.variance.self[node] += period * period / samples;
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

	// A stack counts once, however many of its frames match.
	matchedWeight(search) {
		const { self } = this.shown.weight;
		let sum = 0;

		for (let node = ROOT + 1; node < self.length; node++) {
			if (search.hasStack[node])
				sum += self[node];
		}
		return sum;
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
