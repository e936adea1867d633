document.documentElement.dataset.theme = localStorage.getItem('rowsmith.theme') ?? 'system';
