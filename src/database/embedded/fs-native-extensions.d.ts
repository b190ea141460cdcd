// The package is held at 1.5, which has no types: the binary of 1.6 crashes Node 20.
declare module 'fs-native-extensions' {
  export function tryLock(descriptor: number): boolean;
}
