import { graphql } from '../../api/graphql.js';
import { request } from '../../api/request.js';
import { badge } from '../../components/badges.js';
import { button } from '../../components/button.js';
import { confirmDialog } from '../../components/dialog.js';
import { pageHeader } from '../../components/layout.js';
import { listTable } from '../../components/list-table.js';
import { liveView } from '../../components/live-view.js';
import { cursorPager, PAGE_INFO, pageVariables } from '../../components/pager.js';
import { timeAgo } from '../../components/time-ago.js';
import { h } from '../../lib/dom.js';
import { watchQuery } from '../../lib/route.js';
import { openAddUser, openEditUser } from './user-dialogs.js';

const USERS = graphql(
  `
    query Users($first: Int, $after: String, $last: Int, $before: String) {
      users(first: $first, after: $after, last: $last, before: $before) {
        totalCount
        pageInfo {
          ...PageInfo
        }
        nodes {
          id
          username
          role
          createdAt
        }
      }
    }
  `,
  [PAGE_INFO],
);

const DELETE_USER = graphql(`
  mutation DeleteUser($id: ID!) {
    deleteUser(id: $id)
  }
`);

/**
 * @param {import('../../api/session.js').User} user
 * @param {AbortSignal} signal
 */
function userActions(user, signal) {
  const { id, username } = user;
  const text = `${username} is signed out at once. Their datasets and jobs stay.`;
  const onConfirm = () => request(DELETE_USER, { id });
  return [
    button(`Edit ${username}`, {
      icon: 'edit',
      iconOnly: true,
      kind: 'quiet',
      key: `edit/${id}`,
      onClick: () => openEditUser(user, signal),
    }),
    button(`Delete ${username}`, {
      icon: 'trash',
      iconOnly: true,
      kind: 'quiet',
      key: `delete/${id}`,
      onClick: () => confirmDialog({ title: 'Delete this user?', text, action: 'Delete', onConfirm, signal }),
    }),
  ];
}

/** @type {import('../../frame/screens.js').Screen} */
export function show(page, { signal, user: me }) {
  const list = h('div');
  page.append(
    pageHeader('Users', {
      actions: button('Add user', { icon: 'plus', kind: 'primary', onClick: () => openAddUser(signal) }),
    }),
    list,
  );

  watchQuery(['after', 'before'], signal, (query, shown) =>
    liveView(list, {
      signal: shown,
      topics: ['USER'],
      load: () => request(USERS, pageVariables(query), shown),
      draw: ({ users }) => [
        listTable({
          label: 'Users',
          items: users.nodes,
          columns: [
            {
              title: 'Username',
              class: 'wide',
              cell: ({ id, username }) => [username, id === me.id && h('span', { class: 'muted' }, ' (you)')],
            },
            { title: 'Role', cell: ({ role }) => badge(role, role === 'ADMIN' ? 'info' : 'neutral') },
            { title: 'Added', class: 'optional', cell: ({ createdAt }) => timeAgo(createdAt) },
            { title: 'Actions', class: 'actions', cell: (user) => userActions(user, signal) },
          ],
        }),
        cursorPager(users, 'user'),
      ],
    }),
  );
}
