# A notice board whose content is in its attachments. Each new notice is read once, and each file is downloaded once.
contact: ops@example.org
timezone: Asia/Seoul
files: {url: files}

sources:
  - name: notices
    url: https://city.example/board/list.do?pageIndex={page}
    items: table.board > tbody > tr
    fields:
      title: td.title
      url: {select: td.title a@href, drop_params: [pageIndex]}
      published: {select: td.date, type: date}
    pages: {start: 1, max: 20}
    detail:
      fields:
        body: {select: .content, may_be_empty: true}
      children:
        files:
          items: ul.files a
          fields:
            label: "."
            # The link is javascript:fn_downFile('FILE_1','0'). Where it is a plain one, use {select: "@href", type: file}.
            id: {select: "@href", regex: "'(\\w+)'", store: false}
            number: {select: "@href", regex: "'(\\d+)'\\)", store: false}
            path: {template: "/board/fileDown.do?fileId={id}&fileSn={number}", type: file}
    mode: new
    schedule: "0 9,15 * * 1-5"
