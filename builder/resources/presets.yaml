# Services that need only a key. In an action, <name> is a blank to fill in.
- name: slack
  title: Slack
  docs: https://docs.slack.dev/reference/methods
  set_up:
    - At api.slack.com/apps, create an app for your workspace.
    - Under OAuth & Permissions, add the bot scopes chat:write, channels:read and channels:history.
    - Install the app, and paste its bot token, which starts with xoxb-.
    - Invite the app to each channel that it should use.
  settings:
    base_url: https://slack.com/api
    auth: bearer
    test_path: /auth.test
    ok_field: ok
    actions:
      - {id: post_message, title: Post a message, method: POST, url: /chat.postMessage, body: {channel: <channel>, text: <text>}}
      - {id: list_channels, title: List channels, url: /conversations.list}
      - {id: read_messages, title: Read a channel's messages, url: /conversations.history, query: {channel: <channel_id>}}

- name: telegram
  title: Telegram
  docs: https://core.telegram.org/bots/api
  set_up:
    - In Telegram, send /newbot to @BotFather and answer its questions.
    - Paste the token that it gives you.
    - Write to your bot once. "Read new messages" then shows the id of that chat.
  settings:
    base_url: https://api.telegram.org/bot{key}
    auth: path
    test_path: /getMe
    ok_field: ok
    actions:
      - {id: send_message, title: Send a message, method: POST, url: /sendMessage, body: {chat_id: <chat_id>, text: <text>}}
      - {id: read_messages, title: Read new messages, url: /getUpdates}

- name: github
  title: GitHub
  docs: https://docs.github.com/rest/issues
  set_up:
    - On GitHub, open Settings, Developer settings, Personal access tokens, and create a fine-grained token.
    - Choose its repositories, and give it read and write access to Issues.
    - Paste the token.
  settings:
    base_url: https://api.github.com
    auth: bearer
    headers: {accept: application/vnd.github+json}
    test_path: /user
    actions:
      - {id: list_issues, title: List open issues and pull requests, url: /repos/<owner>/<repo>/issues}
      - {id: create_issue, title: Create an issue, method: POST, url: /repos/<owner>/<repo>/issues, body: {title: <title>, body: <text>}}
      - {id: comment, title: Comment on an issue, method: POST, url: /repos/<owner>/<repo>/issues/<number>/comments, body: {body: <text>}}

- name: airtable
  title: Airtable
  docs: https://airtable.com/developers/web/api/introduction
  set_up:
    - At airtable.com/create/tokens, create a personal access token.
    - Give it the scopes data.records:read and data.records:write, and choose its bases.
    - Paste the token. A base's id is the part of its address that starts with app.
  settings:
    base_url: https://api.airtable.com/v0
    auth: bearer
    test_path: /meta/whoami
    actions:
      - {id: list_records, title: List a page of records, url: /<base_id>/<table>}
      - {id: create_record, title: Create a record, method: POST, url: /<base_id>/<table>, body: {records: [{fields: {<field>: <value>}}]}}
      - {id: update_record, title: Update a record, method: PATCH, url: /<base_id>/<table>, body: {records: [{id: <record_id>, fields: {<field>: <value>}}]}}
