// For `doctor`: the token, its scopes where Slack tells them, and each channel.
import { fail, type Probe, pass } from '../os/probe.ts';
import { channelKey } from '../team/slack-settings.ts';
import { connect, type SlackAccess } from './client.ts';
import { FIND_CHANNEL, INVITE, readFailure, UNARCHIVE } from './failure.ts';
import { findChannels, type ListedChannel } from './read.ts';

const lacks = (scope: string, why: string): Probe =>
  fail(`The token lacks the ${scope} scope, ${why}`, `Give the Slack app ${scope}, and reinstall it.`);

interface Rights {
  /** Undefined if Slack did not tell. */
  scopes: string[] | undefined;
  listens: boolean;
}

function probeChannel(name: string, channel: ListedChannel, { scopes, listens }: Rights): Probe {
  const history = channel.is_private ? 'groups:history' : 'channels:history';
  const postsAnywhere = !listens && scopes?.includes('chat:write.public');
  if (channel.is_archived) return fail(`${name} is archived`, UNARCHIVE);
  if (!channel.is_member && !postsAnywhere) return fail(`The app is not in ${name}`, INVITE);
  if (listens && scopes?.includes(history) === false) return lacks(history, `so nobody is heard in ${name}`);
  return pass(`The app can post in ${name}`);
}

async function checkChannels(access: SlackAccess, names: string[], rights: Rights): Promise<Probe[]> {
  const found = new Map<string, ListedChannel>();
  const listedAll = await findChannels(access, names, found).then(
    () => true,
    (error: unknown) => (readFailure(error).code === 'missing_scope' ? false : Promise.reject(error)),
  );
  const takes = 'the channels:read scope, and groups:read for a private channel';
  return names.map((name) => {
    const channel = found.get(channelKey(name));
    if (channel) return probeChannel(name, channel, rights);
    if (listedAll) return fail(`The app sees no channel ${name}`, FIND_CHANNEL);
    const seesPublic = rights.scopes?.includes('channels:read');
    if (seesPublic)
      return fail(
        `The app sees no public channel ${name}`,
        'Check its name. If it is private, give the app groups:read and groups:history.',
      );
    return rights.listens
      ? fail(`The app cannot look up ${name}`, `Give it ${takes}.`)
      : pass(`${name} was not checked: that takes ${takes}`);
  });
}

/** Posts nothing, and never throws. */
export async function checkSlack(access: SlackAccess, channels: string[], listens: boolean): Promise<Probe[]> {
  try {
    const { user, team, response_metadata: metadata } = await connect(access).auth.test();
    const scopes = metadata?.scopes;
    return [
      pass(`Signed in to ${team} as ${user}`),
      ...(scopes?.includes('chat:write') === false ? [lacks('chat:write', 'so nothing is posted')] : []),
      ...(await checkChannels(access, channels, { scopes, listens })),
    ];
  } catch (error) {
    const { cause, mend } = readFailure(error);
    return [fail(cause, mend ?? 'Check the network and slack.api_url, or try again later.')];
  }
}
