import type { EC2, ManagedPrefixList, PrefixListEntry } from "@aws-sdk/client-ec2";
import { allPages } from "../../../common/pages.js";
import { objectsIn, textAt } from "../../../common/values.js";
import type { Change, ContextWithId } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { handlerError } from "../../live/errors.js";
import { every } from "../../live/listing.js";
import { ec2, identifiedByTags, ownershipTags } from "./api.js";

function entriesOf({ api, id }: ContextWithId<EC2>): Promise<PrefixListEntry[]> {
  return allPages(async (NextToken) => {
    const page = await api.getManagedPrefixListEntries({ PrefixListId: id, NextToken });
    return [page.Entries, page.NextToken];
  });
}

async function changeEntries(change: Change<EC2, ManagedPrefixList>): Promise<void> {
  const { api, id: PrefixListId, properties, current } = change;
  const actual = await entriesOf(change);
  const wanted = objectsIn(properties.Entries).map((one) => ({
    Cidr: textAt(one, "Cidr"),
    Description: textAt(one, "Description"),
  }));
  const AddEntries = wanted.filter(
    ({ Cidr, Description }) => !actual.some((one) => one.Cidr === Cidr && one.Description === Description),
  );
  const RemoveEntries = actual.flatMap(({ Cidr }) => (wanted.some((one) => one.Cidr === Cidr) ? [] : [{ Cidr }]));
  if (AddEntries.length + RemoveEntries.length === 0) return;
  await api.modifyManagedPrefixList({ PrefixListId, CurrentVersion: current.Version, AddEntries, RemoveEntries });
}

export const PrefixList = declare(ec2, {
  ...identifiedByTags<ManagedPrefixList>(
    async (api, PrefixListIds) => (await api.describeManagedPrefixLists({ PrefixListIds })).PrefixLists,
    (one) => one.PrefixListId,
  ),
  reads: { Entries: entriesOf },
  list: async (api) =>
    (await every(api, "describeManagedPrefixLists", "PrefixLists"))
      .filter(({ OwnerId }) => OwnerId?.toUpperCase() !== "AWS")
      .map(({ PrefixListId }) => PrefixListId),
  create: async (context) =>
    (await context.send("createManagedPrefixList", ownershipTags(context, "prefix-list"))).PrefixList?.PrefixListId,
  async update(change) {
    const { send, id: PrefixListId, text, current, changed } = change;
    if (text("AddressFamily") !== current.AddressFamily) {
      throw handlerError("The AddressFamily of a prefix list cannot be changed.", "NotUpdatable");
    }
    // One call cannot change both the size and the entries, which must fit at each step.
    const changeSettings = (): Promise<unknown> =>
      send("modifyManagedPrefixList", { PrefixListId }, { only: ["MaxEntries", "PrefixListName"] });
    const grows = Number(text("MaxEntries")) > (current.MaxEntries ?? 0);
    if (grows) await changeSettings();
    if (changed("Entries")) await changeEntries(change);
    if (!grows) await changeSettings();
  },
  delete: ({ api, id }) => api.deleteManagedPrefixList({ PrefixListId: id }),
  attributes: ({ current }) => ({ Arn: current.PrefixListArn }),
  applies: ["AddressFamily", "Entries"],
});
