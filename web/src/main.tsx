document.title = "Sayflow";
