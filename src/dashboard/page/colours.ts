const CHOSEN: string[] = [
  ...['#5b6be0', '#12977f', '#d9820f', '#c9539a', '#2fb3dd', '#7a3fb0'],
  ...['#86ad1f', '#d6453a', '#8c6239', '#1d5f8f', '#e0bf1c', '#8791a3'],
];
const GOLDEN_ANGLE: number = 137.5;

/** By place in the team, so that no two agents share one, and an agent keeps its own in the charts. */
export function colourAt(index: number): string {
  return CHOSEN[index] ?? `hsl(${(index * GOLDEN_ANGLE) % 360} 55% ${index % 2 === 0 ? 68 : 40}%)`;
}
