# A paged open-data API that answers in XML and wants a service key.
contact: ops@example.org

sources:
  - name: flats
    url: https://apis.example/trades?serviceKey=${SERVICE_KEY}&LAWD_CD=11110&DEAL_YMD=202509&numOfRows=100&pageNo={page}
    format: xml
    items: //item
    pages: {start: 1, total: //totalCount}
    key: []             # a sale has no id
    mode: snapshot      # so identical sales are all kept, and a cancelled one goes
    fields:
      flat: aptNm
      area: {select: excluUseAr, type: number}
      amount: {select: dealAmount, type: int}
      year: {select: dealYear, store: false}
      month: {select: dealMonth, store: false}
      day: {select: dealDay, store: false}
      sold: {template: "{year}. {month}. {day}.", type: date}
    schedule: "0 6 * * *"
