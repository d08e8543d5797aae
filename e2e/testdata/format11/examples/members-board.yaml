# A board that only members see, read every hour with your own account.
contact: ops@example.org
timezone: Asia/Seoul

sources:
  - name: club
    url: https://club.example/bbs/board.php?bo_table=market&page={page}
    login:
      url: https://club.example/bbs/login.php
      form: # by the names of the form's inputs
        mb_id: ${CLUB_ID}
        mb_password: ${CLUB_PASSWORD}
    items: table.board tbody tr
    fields:
      title: td.subject a
      url: {select: td.subject a@href, drop_params: [page]}
      published: {select: td.date, type: date}
    detail:
      fields:
        price: {select: .price, type: price}
        body: {select: .content, redact: true} # masks members' phone numbers and addresses
    pages: {start: 1, max: 50}
    mode: new
    schedule: "0 * * * *"
