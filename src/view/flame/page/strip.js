// SPDX-License-Identifier: GPL-2.0-or-later
// The weight over time, in which a range of slices is selected.

const AXIS_HEIGHT = 16;
const TICK_SPACING = 90;
const LEAST_DRAG = 3;
// A bar of fewer samples would show mostly how many of them happened to fall in it.
const SLICES_PER_BAR = 2;

class Strip {
	#drag = null;

	// `onRange` is given { start, end }, with `end` exclusive, or null for the whole time.
	constructor(canvas, profile, onRange) {
		Object.assign(this, { canvas, profile, onRange });
		canvas.hidden = !profile.sliceCount;
		canvas.addEventListener("pointerdown", event => this.#grab(event));
		canvas.addEventListener("pointermove", event => this.#drag && this.#pull(event));
		canvas.addEventListener("pointerup", () => this.#release());
		new ResizeObserver(() => this.#draw()).observe(canvas);
	}

	show(activity, { range, theme }) {
		Object.assign(this, { activity, range, theme });
		this.#draw();
	}

	get #sliceWidth() {
		return this.canvas.clientWidth / this.profile.sliceCount;
	}

	#draw() {
		if (!this.activity || this.canvas.hidden)
			return;
		const context = prepareCanvas(this.canvas);
		const height = this.canvas.clientHeight - AXIS_HEIGHT;

		this.#drawBars(context, height);
		this.#drawAxis(context, height);
		if (this.range)
			this.#drawRange(context, height);
	}

	#drawBars(context, height) {
		const { all, blocked, matched } = this.activity;
		const bars = values => Array.from({ length: Math.ceil(values.length / SLICES_PER_BAR) }, (_, bar) => {
			const slices = values.subarray(bar * SLICES_PER_BAR, (bar + 1) * SLICES_PER_BAR);
			return slices.reduce((sum, value) => sum + value) / slices.length;
		});
		const scale = (height - 2) / (Math.max(...bars(all)) || 1);
		const edge = bar => Math.round(bar * SLICES_PER_BAR * this.#sliceWidth);
		const running = all.map((weight, slice) => weight - blocked[slice]);

		for (const [values, ramp] of [[all, "blocked"], [running, "user"], [matched, "match"]]) {
			context.fillStyle = this.theme.colour(ramp);
			bars(values).forEach((value, bar) => {
				const size = Math.ceil(value * scale);
				context.fillRect(edge(bar), height - size, edge(bar + 1) - edge(bar), size);
			});
		}
	}

	#drawAxis(context, top) {
		const width = this.canvas.clientWidth;
		const pixel = this.profile.sliceLength / this.#sliceWidth;
		const decade = 10 ** Math.floor(Math.log10(pixel * TICK_SPACING));
		const step = [1, 2, 5, 10].map(factor => factor * decade).find(each => each >= pixel * TICK_SPACING);

		context.fillStyle = this.theme.faint;
		context.font = "11px system-ui, sans-serif";
		context.fillRect(0, top, width, 0.5);
		for (let time = 0; time / pixel < width - TICK_SPACING / 2; time += step) {
			const x = Math.round(time / pixel);

			context.fillRect(x, top, 1, 4);
			context.fillText(formatSeconds(time, step) + " s", x + 3, top + AXIS_HEIGHT / 2 + 1);
		}
	}

	#drawRange(context, height) {
		const left = Math.round(this.range.start * this.#sliceWidth);
		const right = Math.round(this.range.end * this.#sliceWidth);

		Object.assign(context, { fillStyle: this.theme.panel, globalAlpha: 0.7 });
		context.fillRect(0, 0, left, height);
		context.fillRect(right, 0, this.canvas.clientWidth - right, height);
		Object.assign(context, { strokeStyle: this.theme.accent, globalAlpha: 1 });
		context.strokeRect(left + 0.5, 0.5, right - left - 1, height - 1);
	}

	#sliceUnder({ clientX }) {
		const x = clientX - this.canvas.getBoundingClientRect().left;
		return clamp(Math.floor(x / this.#sliceWidth), 0, this.profile.sliceCount - 1);
	}

	// Dragging within the range moves it; anywhere else starts a new one.
	#grab(event) {
		const slice = this.#sliceUnder(event), { range } = this;
		const held = range && slice >= range.start && slice < range.end ? range : null;

		this.#drag = { slice, held, x: event.clientX, hasMoved: false };
		this.canvas.setPointerCapture(event.pointerId);
	}

	#pull(event) {
		const drag = this.#drag, slice = this.#sliceUnder(event);

		drag.hasMoved ||= Math.abs(event.clientX - drag.x) >= LEAST_DRAG;
		if (drag.hasMoved)
			this.#select(drag.held ? this.#shifted(drag.held, slice - drag.slice) :
				{ start: Math.min(slice, drag.slice), end: Math.max(slice, drag.slice) + 1 });
	}

	#release() {
		if (this.#drag && !this.#drag.hasMoved)
			this.onRange(null);
		this.#drag = null;
	}

	#shifted({ start, end }, slices) {
		const shift = clamp(slices, -start, this.profile.sliceCount - end);
		return { start: start + shift, end: end + shift };
	}

	#select(range) {
		if (range.start !== this.range?.start || range.end !== this.range?.end)
			this.onRange(range);
	}

	// Returns whether the key was one of the strip's.
	press({ key, shiftKey }) {
		const { sliceCount } = this.profile, { range } = this;
		const step = { ArrowLeft: -1, ArrowRight: 1 }[key] * Math.ceil(sliceCount / 50);

		if (!step)
			return false;
		if (!range)
			this.#select({ start: 0, end: Math.ceil(sliceCount / 10) });
		else if (shiftKey)
			this.#select({ start: range.start, end: clamp(range.end + step, range.start + 1, sliceCount) });
		else
			this.#select(this.#shifted(range, step));
		return true;
	}
}
