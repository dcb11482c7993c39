package discord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel/rest"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/platform"
)

const (
	// How far back a new session reads, and how many of each room's newest messages.
	lookBack     = 24 * time.Hour
	missedInRoom = 500
	pageSize     = 100
	// longestWait is the rate limit that catching up sits out, since to fail would be to start again.
	longestWait = time.Minute
)

// missed is a message that came between two sessions.
type missed struct {
	*message
	in room
}

// catchUp delivers what no session was there to receive. It goes oldest first across all rooms, so that one id says how far it has come.
func (r *receiver) catchUp(ctx context.Context) error {
	after := max(r.position.After, snowflakeAt(time.Now().Add(-lookBack)))
	rooms, err := r.activeRooms(ctx, after)
	if err != nil {
		return err
	}
	var all []missed
	for _, in := range append(rooms, r.directRooms(ctx)...) {
		some, err := r.missedIn(ctx, in, after)
		if err != nil {
			return err
		}
		all = append(all, some...)
	}
	slices.SortFunc(all, func(a, b missed) int { return cmp.Compare(a.ID, b.ID) })

	members := map[string]*member{} // a message that is read back has none, and so no roles
	for _, m := range all {
		if path := "/guilds/" + m.in.Guild + "/members/" + m.Author.ID; m.in.Guild != "" && m.Webhook == "" {
			if members[path] == nil {
				members[path] = new(member)
				if err := r.readBack(ctx, path, members[path]); err != nil {
					return err
				}
			}
			m.Member = members[path]
		}
		if err := r.deliver(ctx, 0, m.message, m.in); err != nil {
			return err
		}
	}
	next := r.position
	next.Behind = false
	return r.advance(ctx, next)
}

// readBack is get, except that it waits out a rate limit, and leaves the result empty for what the bot may not see.
func (r *receiver) readBack(ctx context.Context, path string, result any) error {
	for {
		failure, failed := errors.AsType[*chat.SendError](r.get(ctx, path, result))
		if !failed || rest.Lasting(failure) {
			return nil
		}
		wait := time.Duration(failure.WaitMs) * time.Millisecond
		if wait == 0 || wait > longestWait {
			return failure
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// activeRooms lists the channels and open threads that have a newer message.
func (r *receiver) activeRooms(ctx context.Context, after snowflake) (active []room, err error) {
	var guilds []struct{ ID string }
	if err := r.readBack(ctx, "/users/@me/guilds", &guilds); err != nil {
		return nil, err
	}
	for _, guild := range guilds {
		var channels []room
		var open struct{ Threads []room }
		if err := r.readBack(ctx, "/guilds/"+guild.ID+"/channels", &channels); err != nil {
			return nil, err
		}
		if err := r.readBack(ctx, "/guilds/"+guild.ID+"/threads/active", &open); err != nil {
			return nil, err
		}
		for _, in := range append(channels, open.Threads...) {
			if in.Guild = guild.ID; in.Last > after && in.Type != forumRoom && in.Type != mediaRoom {
				active = append(active, in)
			}
		}
	}
	return active, nil
}

// directRooms are those of the people who wrote last, and of those whom the config names.
func (r *receiver) directRooms(ctx context.Context) (rooms []room) {
	ids := slices.Clone(r.position.Directs)
	for _, entry := range r.account.AllowFrom {
		if person, ok := platform.Of(r.account.Channel).SenderID(string(entry)); ok {
			if id, err := r.directRoom(ctx, person); err != nil {
				r.warn("cannot look for missed direct messages from "+person, err)
			} else {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		rooms = append(rooms, room{ID: id, Type: directRoom})
	}
	return rooms
}

func (r *receiver) missedIn(ctx context.Context, in room, after snowflake) (found []missed, err error) {
	var before string
	for range missedInRoom / pageSize {
		var page []*message // newest first
		if err := r.readBack(ctx, fmt.Sprintf("/channels/%s/messages?limit=%d%s", in.ID, pageSize, before), &page); err != nil {
			return nil, err
		}
		for _, m := range page {
			if m.ID <= after {
				return found, nil
			}
			if before = "&before=" + m.ID.String(); r.isNews(m) {
				found = append(found, missed{m, in})
			}
		}
		if len(page) < pageSize {
			return found, nil
		}
	}
	r.warn("skipping older messages in channel "+in.ID, fmt.Errorf("it had %d or more while the bot was away", missedInRoom))
	return found, nil
}
