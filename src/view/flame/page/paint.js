// SPDX-License-Identifier: GPL-2.0-or-later
// Colours, and what all the canvases need.

const FONT = "12px system-ui, sans-serif";

// Sizes a canvas's pixels to the screen's, clears it, and returns a context in CSS pixels.
function prepareCanvas(canvas) {
	const context = canvas.getContext("2d");
	const width = Math.round(canvas.clientWidth * devicePixelRatio);
	const height = Math.round(canvas.clientHeight * devicePixelRatio);

	if (canvas.width !== width || canvas.height !== height)
		Object.assign(canvas, { width, height });
	context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
	context.clearRect(0, 0, width, height);
	return Object.assign(context, { font: FONT, textBaseline: "middle" });
}

class Theme {
	constructor(profile, name) {
		document.documentElement.dataset.theme = name;
		const style = getComputedStyle(document.documentElement);

		for (const colour of ["paper", "panel", "line", "ink", "faint", "accent"])
			this[colour] = style.getPropertyValue("--" + colour);
		this.palette = profile[name + "Palette"];
		this.hatching = this.#makeHatching();
	}

	#makeHatching() {
		const size = 6;
		const context = element("canvas", { width: size, height: size }).getContext("2d");

		Object.assign(context, { fillStyle: this.paper, globalAlpha: 0.55 });
		for (let i = 0; i < size; i++)
			context.fillRect(i, size - 1 - i, 2, 1);
		return context.createPattern(context.canvas, "repeat");
	}

	// `ramp` is a kind of label, "blocked" or "match".
	colour(ramp, shade = this.palette[ramp].length >> 1) {
		return this.palette[ramp][shade];
	}

	// From -1 for gone to 1 for new. The shades are those of palette_change_shade().
	changeColour(strength) {
		const ramp = this.palette[strength < 0 ? "better" : "worse"];
		return ramp[Math.ceil((ramp.length - 1) * Math.sqrt(Math.abs(strength)))];
	}

	// Stripes mark what is not known: a name, or the outer frames.
	fill(context, colour, kind, ...rectangle) {
		context.fillStyle = colour;
		context.fillRect(...rectangle);
		if (kind === "unnamed" || kind === "cut") {
			context.fillStyle = this.hatching;
			context.fillRect(...rectangle);
		}
	}
}
