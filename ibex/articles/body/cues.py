"""What the opening words of a block say about it, in the main languages."""

from ibex.articles.stems import Stems
from ibex.support.memo import Memo

_WORDS = {
    "more": "related more also next previous similar popular recommended latest recent trending read"
    " see mehr weitere auch ähnliche lesen weiterlesen aussi lire similaires más también"
    " relacionado relacionados relacionada relacionadas lee leia mais também veja leggi anche"
    " correlati lees ook czytaj zobacz także читайте также похожие",
    "social": "share follow tweet facebook twitter linkedin pinterest instagram whatsapp email print"
    " pin teilen folgen drucken partager suivez compartir comparte compartilhe condividi delen"
    " поделиться",
    "signup": "subscribe newsletter newsletters sign join login log register download click contact"
    " donate support abonnieren anmelden jetzt abonnez inscrivez suscríbete assine iscriviti"
    " подпишитесь подписывайтесь",
    "comment": "comment comments reply replies response responses says kommentar kommentare antworten"
    " commentaire commentaires répondre comentario comentarios comentário comentários commenti"
    " commento reactie reacties komentarz komentarze комментарии комментарий",
    "legal": "cookie cookies privacy copyright rights terms disclaimer disclosure affiliate commission"
    " datenschutz impressum rechte droits derechos direitos diritti права",
    "advert": "advertisement advertising ad ads sponsored anzeige werbung publicité publicidad"
    " publicidade pubblicità advertentie reklama реклама",
    "credit": "photo photograph image images credit getty source courtesy foto bild quelle crédit"
    " fuente fonte imagen фото источник",
    "about": "about über propos sobre acerca",
    "sources": "references sources footnotes notes bibliography citations resources quellen literatur"
    " références referencias fuentes источники",
}
# Written without spaces, so looked for inside words.
_UNSPACED = {
    "more": "相关 相關 推荐 推薦 热门 更多 上一篇 下一篇 関連 おすすめ 人気 관련 추천 ที่เกี่ยวข้อง",
    "social": "分享 关注 シェア フォロー 공유 แชร์",
    "signup": "订阅 訂閱 登录 注册 購読 ログイン 구독",
    "comment": "评论 評論 留言 コメント 댓글 ความคิดเห็น",
    "legal": "版权 版權 隐私 免责 著作権 無断 저작권 무단",
    "advert": "广告 廣告 広告 광고 โฆษณา",
    "credit": "来源 來源 摄影 写真 사진",
}
CUE_NAMES = tuple(_WORDS)
_BITS = {word: 1 << place for place, words in enumerate(_WORDS.values()) for word in words.split()}
_unspaced = Memo(Stems(_UNSPACED.get(name, "") for name in CUE_NAMES).bits)
_OPENING_CHARACTERS = 32


def cues_of(text: str) -> int:
    """One bit for each of CUE_NAMES."""
    opening = text[:_OPENING_CHARACTERS].lower()
    cues = _unspaced[opening] if opening[0] >= "\u0e00" else 0
    for word in opening.replace(":", " ").split():
        if word in _BITS:
            cues |= _BITS[word]
    return cues
