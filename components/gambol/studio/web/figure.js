// A mannequin on its own disc of floor. The floor slides under it, so it never leaves the view.
import { CSS2DObject, GLTFLoader, THREE } from "nicegui-scene";
import { direct, enter, leave } from "playback";

const CENTRE_M = 0.72;
const FOLLOW_S = 0.3;

// Materials are shared and kept, so that no shader is compiled when a clip arrives.
const skins = new Map();
const shading = new THREE.CanvasTexture(shadedBall());
const shadow = new THREE.MeshBasicMaterial({ color: 0xacb2c0 });
shadow.onBeforeCompile = (shader) => {
  const flatten = "transformed += vec3(0.22, -1.0, -0.18) * transformed.y; transformed.y = 0.01;";
  const after = "#include <skinning_vertex>";
  shader.vertexShader = shader.vertexShader.replace(after, `${after}\n${flatten}`);
};
const tiles = new THREE.ShaderMaterial({
  transparent: true,
  depthWrite: false,
  uniforms: { travel: { value: new THREE.Vector2() } },
  vertexShader: `varying vec2 place;
    void main() {
      place = position.xz;
      gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    }`,
  fragmentShader: `varying vec2 place; uniform vec2 travel;
    void main() {
      vec2 wave = sin((place + travel) * 6.2832);
      wave = clamp(wave / fwidth(wave), -1.0, 1.0);
      vec3 colour = vec3(0.85, 0.865, 0.895) + 0.035 * wave.x * wave.y;
      gl_FragColor = vec4(colour, 1.0 - smoothstep(0.8, 1.15, length(place)));
    }`,
});
const disc = new THREE.CircleGeometry(1.15, 32).rotateX(-Math.PI / 2);

export default class Figure {
  async create_mesh(number, glb, title, detail) {
    const bytes = Uint8Array.from(atob(glb), (character) => character.charCodeAt(0));
    const { scene: body, animations } = await new GLTFLoader().parseAsync(bytes.buffer, "");
    dress(body);
    Object.assign(this, { number, body, duration: animations[0]?.duration ?? 0 });
    if (animations.length) {
      this.mixer = new THREE.AnimationMixer(body);
      this.action = this.mixer.clipAction(animations[0]).play();
      this.hips = animations[0].tracks.find((t) => t.name.endsWith(".position")).createInterpolant();
    }

    const floor = new THREE.Mesh(disc, tiles);
    floor.frustumCulled = false;
    floor.onBeforeRender = (renderer) => {
      direct(renderer);
      tiles.uniforms.travel.value.set(-body.position.x, -body.position.z);
      tiles.uniformsNeedUpdate = true;
    };
    // Gambol is Y up, and NiceGUI's scene is Z up.
    const stand = new THREE.Group().add(floor, body).rotateX(Math.PI / 2);
    stand.position.z = -CENTRE_M;
    this.label = new CSS2DObject(labelOf(number, title, detail));
    this.label.center.set(0.5, 0);
    this.cell = new THREE.Group().add(stand, this.label);

    const mesh = (this.mesh = new THREE.Group().add(this.cell));
    mesh.addEventListener("added", () => enter(this));
    mesh.addEventListener("removed", () => {
      leave(this);
      this.label.removeFromParent();
      body.traverse((part) => {
        part.geometry?.dispose();
        part.skeleton?.dispose();
      });
    });
    return mesh;
  }

  pose(playedTime) {
    if (!this.action) return;
    const time = (this.action.time = Math.min(playedTime, this.duration));
    this.mixer.update(0);
    const followed = new THREE.Vector3();
    for (let step = -4; step <= 4; step++) {
      const hips = this.hips.evaluate(time + (step / 4) * FOLLOW_S);
      followed.addScaledVector(new THREE.Vector3().fromArray(hips), 1 / 9);
    }
    this.body.position.set(-followed.x, 0, -followed.z);
    // On stairs and ladders, the view climbs too.
    this.body.parent.position.z = -CENTRE_M - Math.max(0, followed.y - 1.3);
  }
}

function dress(body) {
  for (const part of body.getObjectsByProperty("isSkinnedMesh", true)) {
    const { name, color } = part.material;
    if (!skins.has(name)) skins.set(name, new THREE.MeshMatcapMaterial({ color, matcap: shading }));
    // The bounds are those of the rest pose, which a walking figure soon leaves.
    Object.assign(part, { material: skins.get(name), frustumCulled: false });
    part.parent.add(Object.assign(part.clone(), { material: shadow }));
  }
}

function labelOf(number, title, detail) {
  const label = Object.assign(document.createElement("div"), { className: "figure-label" });
  for (const text of number ? [`${number}. ${title}`, detail] : []) {
    label.append(Object.assign(document.createElement("div"), { textContent: text }));
  }
  return label;
}

function shadedBall() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  const pen = canvas.getContext("2d");
  pen.fillStyle = pen.createRadialGradient(24, 20, 2, 32, 32, 33);
  pen.fillStyle.addColorStop(0, "#fff");
  pen.fillStyle.addColorStop(0.55, "#b4b4b8");
  pen.fillStyle.addColorStop(1, "#484a54");
  pen.fillRect(0, 0, 64, 64);
  return canvas;
}
