/** The release and commit of this build. */
declare const VERSION: string;

declare module "*.wasm?xz" {
  const address: string;
  export default address;
}
