export default function tearDown(): Promise<void> {
  return (globalThis as any).tearDown();
}
