import type { Profile } from "./profile";

export interface Protection {
  readonly id: string;
  readonly strength: "enforced" | "advisory" | "off";
  readonly reason: string;
}

export function protectionsOf(profile: Profile, hasOpenRoads: boolean): Protection[] {
  const filter = (): Omit<Protection, "id"> => {
    if (profile.inherit === "all") return { strength: "off", reason: "this profile inherits everything" };
    const road = hasOpenRoads ? "a file sets withheld names again" : "it can still read your files and other processes";
    return { strength: "advisory", reason: `filtered, but ${road}` };
  };
  return [
    { id: "environment", ...filter() },
    { id: "home", strength: "off", reason: "it has your home, with your saved sign-ins" },
  ];
}
