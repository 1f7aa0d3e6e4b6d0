/** The release and commit of this build. */
declare const VERSION: string;

/** Where Clang lies in the site, and the size in bytes of each of its files. See vite.clang.ts. */
declare const CLANG: { folder: string; sizes: Record<string, number> };
