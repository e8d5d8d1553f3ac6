// Figures side by side. They keep their places on the screen however the camera turns.
const CELL_M = { width: 2.3, height: 2.9 };
const CAMERA_DISTANCE_M = 11.7;
const LABEL_DROP_M = 1.02;

export function arrange(figures, camera) {
  const height = 2 * CAMERA_DISTANCE_M * Math.tan((camera.fov * Math.PI) / 360);
  const width = height * camera.aspect;
  const { columns, rows, scale } = bestGrid(figures.length, width, height);
  const pitch = Math.min(width / columns, 1.4 * CELL_M.width * scale);
  const ahead = camera.position.clone().normalize();
  figures.forEach(({ cell, label }, index) => {
    const across = ((index % columns) - (columns - 1) / 2) * pitch;
    const up = ((rows - 1) / 2 - Math.floor(index / columns)) * CELL_M.height * scale;
    cell.position.set(across, up, 0).applyQuaternion(camera.quaternion);
    // Each is turned so that all are seen from the same angle.
    cell.quaternion.setFromUnitVectors(ahead, camera.position.clone().sub(cell.position).normalize());
    cell.scale.setScalar(scale);
    label.position.set(0, -LABEL_DROP_M, 0).applyQuaternion(camera.quaternion);
    label.element.style.maxWidth = `${columns > 1 ? (94 * pitch) / width : 94}%`;
  });
}

// Of the grids with the largest figures, the one with the fewest gaps.
function bestGrid(count, width, height) {
  let best = { columns: 1, rows: 1, scale: 0 };
  for (let columns = 1; columns <= count; columns++) {
    const rows = Math.ceil(count / columns);
    const scale = Math.min(width / (columns * CELL_M.width), height / (rows * CELL_M.height));
    if (scale > best.scale) best = { columns, rows, scale };
  }
  return best;
}
