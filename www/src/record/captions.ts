const FONT = 'Inter, system-ui, sans-serif';
const PLATE = 'rgb(15 20 35 / 0.72)';

/** Draws the clock at the top left: its first line large, the others small. */
export function drawClock(context: CanvasRenderingContext2D, lines: readonly string[]): void {
  if (lines.length === 0) return;
  const unit = Math.max(shortSide(context) / 48, 9);
  const sizes = lines.map((_, index) => (index === 0 ? 2.3 : 1.1) * unit);
  const font = (index: number) => `${index === 0 ? 600 : 400} ${sizes[index]}px ${FONT}`;
  // Digits differ in width. Measuring zeros in their place keeps the plate from twitching.
  const widths = lines.map((line, index) => {
    context.font = font(index);
    return context.measureText(line.replaceAll(/\d/g, '0')).width;
  });
  const height = sizes.reduce((sum, size) => sum + 1.25 * size, 0);

  context.fillStyle = PLATE;
  context.beginPath();
  context.roundRect(1.5 * unit, 1.5 * unit, Math.max(...widths) + 2.2 * unit, height + 1.4 * unit, 0.8 * unit);
  context.fill();
  context.fillStyle = '#fff';
  context.textAlign = 'left';
  context.textBaseline = 'middle';
  let top = 2.2 * unit;
  lines.forEach((line, index) => {
    context.font = font(index);
    context.fillText(line, 2.6 * unit, top + 0.625 * sizes[index]!);
    top += 1.25 * sizes[index]!;
  });
}

/** Draws the data credits at the bottom right, on as many lines as they need. */
export function drawCredit(context: CanvasRenderingContext2D, credit: string): void {
  const { width, height } = context.canvas;
  const size = Math.max(shortSide(context) / 64, 9);
  const [lineHeight, margin] = [Math.ceil(1.6 * size), 0.6 * size];
  context.font = `${size}px ${FONT}`;
  context.textAlign = 'right';
  context.textBaseline = 'middle';
  wrap(context, credit, width - 2 * margin)
    .reverse()
    .forEach((line, index) => {
      const top = height - (index + 1) * lineHeight;
      const plate = context.measureText(line).width + 2 * margin;
      context.fillStyle = PLATE;
      context.fillRect(width - plate, top, plate, lineHeight);
      context.fillStyle = '#fff';
      context.fillText(line, width - margin, top + lineHeight / 2);
    });
}

const shortSide = ({ canvas }: CanvasRenderingContext2D) => Math.min(canvas.width, canvas.height);

function wrap(context: CanvasRenderingContext2D, text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && context.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}
