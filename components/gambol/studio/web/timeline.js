// Steps as blocks, each as wide as it is long. The page asks for them when they are to be acted.
const PIXELS_A_SECOND = 96;
const SHORTEST_S = 0.5;

export default {
  template: `
    <div class="timeline">
      <div v-for="(step, place) in steps" :key="place" class="step" :style="{ width: widthOf(step) }">
        <input v-model="step.text" :aria-label="'Step ' + (place + 1)" placeholder="An action"
          @keydown.enter="$emit('enter')" />
        <div class="tools">
          <input type="number" v-model.number="step.seconds" :min="${SHORTEST_S}" step="0.5"
            :aria-label="'Seconds of step ' + (place + 1)" @keydown.enter="$emit('enter')" />s
          <q-btn flat dense round size="xs" icon="chevron_left" :disable="!place"
            :aria-label="'Move step ' + (place + 1) + ' earlier'"
            @click="steps.splice(place - 1, 0, ...steps.splice(place, 1))" />
          <q-btn flat dense round size="xs" icon="close" :disable="steps.length < 2"
            :aria-label="'Remove step ' + (place + 1)" @click="steps.splice(place, 1)" />
        </div>
        <div class="grip" title="Drag to change the length" @pointerdown.prevent="drag($event, step)" />
      </div>
      <q-btn flat no-caps icon="add" label="Add a step" @click="steps.push({ text: '', seconds: 2 })" />
    </div>`,
  emits: ["enter"],
  data: () => ({
    steps: [
      { text: "walk forward", seconds: 3 },
      { text: "jump", seconds: 2 },
    ],
  }),
  methods: {
    read() {
      return this.steps.map(({ text, seconds }) => [text, Number(seconds)]);
    },
    lay_out(texts) {
      this.steps = texts.map((text) => ({ text, seconds: 2.5 }));
    },
    widthOf: (step) => `${step.seconds * PIXELS_A_SECOND}px`,
    drag({ target, pointerId, clientX }, step) {
      const before = Number(step.seconds);
      target.setPointerCapture(pointerId);
      target.onpointermove = (moved) => {
        const seconds = before + (moved.clientX - clientX) / PIXELS_A_SECOND;
        step.seconds = Math.max(SHORTEST_S, Math.round(seconds * 10) / 10);
      };
      target.onlostpointercapture = () => (target.onpointermove = null);
    },
  },
};
