const [LABELS, BARS, NOTES, ROW, TOP] = [260, 380, 130, 26, 44];

/** Horizontal bars on a linear scale, as SVG. The action's are coloured. */
export function drawChart(title, bars) {
  const longest = Math.max(...bars.map(({ time }) => time));
  const [width, height] = [LABELS + BARS + NOTES, TOP + ROW * bars.length + 8];
  const rows = bars.map(({ name, time, text }, index) => {
    const [y, length] = [TOP + ROW * index, Math.round((BARS * time) / longest)];
    const fill = name.startsWith('Action') ? '#8250df' : '#8c959f';
    return [
      `<text x="${LABELS - 8}" y="${y + 13}" text-anchor="end">${name.replaceAll('`', '')}</text>`,
      `<rect x="${LABELS}" y="${y}" width="${length}" height="18" fill="${fill}"/>`,
      `<text x="${LABELS + length + 6}" y="${y + 13}">${text}</text>`,
    ].join('');
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    `<text x="12" y="24" font-size="15" font-weight="bold">${title}</text>`,
    ...rows,
    '</svg>\n',
  ].join('\n');
}
