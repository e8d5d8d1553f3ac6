import { playback } from "playback";

const STEP_S = 0.05;

export default {
  template: `
    <div class="scrubber">
      <q-btn round flat dense color="primary" :icon="playback.playing ? 'pause' : 'play_arrow'"
        :aria-label="playback.playing ? 'Pause' : 'Play'" :disable="!playback.duration"
        @click="playback.playing = !playback.playing" />
      <div class="track">
        <input type="range" aria-label="Time" min="0" :max="playback.duration" step="any"
          :value="playback.time" :disabled="!playback.duration"
          @input="playback.time = $event.target.valueAsNumber; playback.playing = false"
          @pointerdown="playback.playing = false"
          @keydown.left.prevent="step(-1)" @keydown.right.prevent="step(1)"
          @keydown.space.prevent="playback.playing = !playback.playing" />
        <div v-for="mark in marks" class="mark" :style="placeOf(mark)">{{ mark.text }}</div>
      </div>
      <output>{{ playback.time.toFixed(2) }} / {{ playback.duration.toFixed(2) }} s</output>
      <select aria-label="Speed" v-model="playback.speed">
        <option v-for="speed in [0.25, 0.5, 1, 2]" :value="speed">{{ speed }}×</option>
      </select>
    </div>`,
  props: { marks: Array },
  data: () => ({ playback }),
  methods: {
    step(frames) {
      const time = (Math.round(playback.time / STEP_S) + frames) * STEP_S;
      Object.assign(playback, { time: Math.min(Math.max(time, 0), playback.duration), playing: false });
    },
    placeOf({ start_s, end_s }) {
      const share = (time) => 100 * Math.min(1, time / playback.duration);
      return { left: `${share(start_s)}%`, width: `${share(end_s) - share(start_s)}%` };
    },
  },
};
