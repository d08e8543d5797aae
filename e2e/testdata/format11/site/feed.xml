<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0"><channel><title>Blog</title>
<item><title>첫 글</title><link>/post/1?source=rss</link><pubDate>Wed, 03 Sep 2025 14:05:00 KST</pubDate><category>go</category><description>&lt;p&gt;Text&lt;/p&gt;</description></item>
<item><title>One of two with a link</title><link>/post/2</link><guid isPermaLink="false">a</guid></item>
<item><title>The other</title><link>/post/2</link><guid isPermaLink="false">b</guid></item>
<item><title>No link</title><guid isPermaLink="false">c</guid></item>
</channel></rss>
