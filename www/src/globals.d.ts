/** The release and commit of this build. */
declare const VERSION: string;
