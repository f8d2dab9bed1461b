// SPDX-License-Identifier: GPL-2.0-or-later
// The menu of threads: by name, by process and one by one, the heaviest first.

const MOST_THREAD_CHOICES = 500;

// Threads with the same `key` are one choice. Only names mean the same in two recordings.
const THREAD_GROUPINGS = [
	{ heading: "Names", key: ({ comm }) => comm, text: ({ comm }) => comm, spansRecordings: true },
	{ heading: "Processes", key: ({ pid }) => pid, text: ({ comm, pid }) => `${comm}, pid ${pid}` },
	{ heading: "Threads", key: ({ tid }) => tid, text: ({ comm, tid }) => `${comm}, tid ${tid}` },
];

class ThreadMenu {
	// `onChoice` is given a flag for each thread, or null for all.
	constructor(select, profile, onChoice) {
		Object.assign(this, { select, profile });
		select.addEventListener("change", () => {
			const { grouping, key } = select.selectedOptions[0];
			onChoice(grouping ? profile.threads.map(thread => grouping.key(thread) === key) : null);
		});
	}

	// A group goes by the name of its heaviest thread.
	#options(grouping, weights, whole) {
		const groups = new Map();
		const heaviestFirst = [...weights.keys()].sort((a, b) => weights[b] - weights[a]);

		for (const index of heaviestFirst) {
			const thread = this.profile.threads[index], key = grouping.key(thread);

			if (!groups.has(key))
				groups.set(key, { key, thread, weight: 0 });
			groups.get(key).weight += weights[index];
		}
		const value = key => `${grouping.heading} ${key}`;

		return [...groups.values()].sort((a, b) => b.weight - a.weight)
			.filter(({ key }, rank) => rank < MOST_THREAD_CHOICES || value(key) === this.select.value)
			.map(({ key, thread, weight }) => element("option", { grouping, key, value: value(key) },
				`${grouping.text(thread)} (${formatShare(weight, whole)})`));
	}

	show(measure) {
		const weights = this.profile.threadWeights(measure);
		const whole = weights.reduce((sum, weight) => sum + weight, 0);
		const chosen = this.select.value;
		const sections = THREAD_GROUPINGS
			.filter(grouping => grouping.spansRecordings || !this.profile.isComparison)
			.map(grouping => element("optgroup", { label: grouping.heading }, ...this.#options(grouping, weights, whole)))
			.filter(section => section.children.length > 1);

		this.select.replaceChildren(element("option", { value: "" }, "All threads"), ...sections);
		this.select.value = chosen;
		this.select.hidden = !sections.length;
	}
}
